package tui

import (
	"fmt"
	"slices"

	"github.com/ergochat/irc-go/ircfmt"

	"example.com/sluice/internal/chat"
)

func pickBuffer(u *ui) {
	all := u.chat.Buffers()
	slices.SortStableFunc(all, func(a, b *chat.Buffer) int { return min(b.Unread.Mentions(), 1) - min(a.Unread.Mentions(), 1) })
	var choices []choice
	for _, b := range all {
		label := b.Title()
		if b.Name != "" {
			label += "  " + b.Network.Name
		}
		if b.Unread.Count() > 0 {
			label += fmt.Sprintf("  (%d)", b.Unread.Count())
		}
		choices = append(choices, choice{label, func() { u.chat.Open(b) }})
	}
	u.overlay = newPicker("Go to", choices)
}

func openMentions(u *ui) { u.chat.Open(u.chat.Mentions.Buffer) }

func pickMember(u *ui) {
	b, n := u.chat.Current, u.network()
	var choices []choice
	for _, m := range b.Members.Sorted() {
		choices = append(choices, choice{m.Nick + "  " + chat.DisplayName(n.Profiles.Of(m.Nick)), func() { showProfile(u, n, m.Nick) }})
	}
	switch {
	case len(choices) > 0:
		u.overlay = newPicker("Members: Enter opens a profile", choices)
	case b.IsPrivate():
		showProfile(u, n, b.Name)
	default:
		u.status = "There are no members to list here"
	}
}

func pickNotice(u *ui) {
	notices := &u.network().Notices
	var choices []choice
	for _, notice := range notices.List {
		choices = append(choices, choice{notice.Text, func() { notices.Dismiss(notice.ID) }})
	}
	if len(choices) == 0 {
		u.status = "There are no notices"
		return
	}
	u.overlay = newPicker("Notices: Enter dismisses one", append(choices, choice{"Dismiss all", func() { notices.Dismiss("all") }}))
}

func pickResult(u *ui, text string, results []chat.Result) {
	var choices []choice
	for _, r := range results {
		label := r.Line.Time.Local().Format("2006-01-02 15:04") + "  " + r.Buffer + "  " + r.Line.Nick + ": " + ircfmt.Strip(r.Line.Text)
		choices = append(choices, choice{label, func() { u.timeline.showResult(r) }})
	}
	u.overlay = newPicker("Results for "+text, choices)
}
