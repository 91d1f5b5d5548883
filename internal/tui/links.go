package tui

import (
	"context"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ergochat/irc-go/ircfmt"
	"github.com/gdamore/tcell/v2"
	"mvdan.cc/xurls/v2"

	"example.com/sluice/internal/chat"
)

const (
	// The picker has the last maxLinks links of the last linkLines lines.
	maxLinks  = 100
	linkLines = 5000
	// maxHyperlink is the longest address that terminals take.
	maxHyperlink = 2083
)

var linkPattern = sync.OnceValue(func() *regexp.Regexp {
	pattern, _ := xurls.StrictMatchingScheme(`https?://`) // it fails only for a bad expression
	return pattern
})

// findLink returns where the first web address in text is, or two zeros.
func findLink(text string) (start, end int) {
	for rest := text; ; {
		colon := strings.Index(rest, "://")
		if colon < 0 {
			return 0, 0
		}
		// The pattern is slow, so it sees only this word.
		from := max(colon-len("https"), 0)
		word, _, _ := strings.Cut(rest[colon:], " ")
		if at := linkPattern().FindStringIndex(rest[from : colon+len(word)]); at != nil {
			start = len(text) - len(rest) + from
			return start + at[0], start + at[1]
		}
		rest = rest[colon+len(word):]
	}
}

// hyperlink returns style as an OSC 8 link. Its id tells the terminal that the rows of a wrapped link are one.
func hyperlink(style tcell.Style, link string) tcell.Style {
	var address strings.Builder
	for i := range len(link) {
		// tcell would take "$<" to begin a delay.
		if c := link[i]; c <= ' ' || c > '~' || c == '<' {
			fmt.Fprintf(&address, "%%%02X", c)
		} else {
			address.WriteByte(c)
		}
	}
	if address.Len() > maxHyperlink {
		return style.Underline(true)
	}
	return style.Underline(true).Url(address.String()).UrlId(strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(link))), 36))
}

func isHyperlink(style tcell.Style) bool { return style != style.Url("") }

// pickLink lists the links at and above the bottom of the screen, newest first, and those of the topic.
func pickLink(u *ui) {
	b := u.timeline.buffer
	var choices []choice
	var links []string
	add := func(who, text string) {
		for text = ircfmt.Strip(text); len(links) < maxLinks; {
			start, end := findLink(text)
			if end == 0 {
				return
			}
			if link := text[start:end]; !slices.Contains(links, link) {
				links, choices = append(links, link), append(choices, choice{link + "  " + who, func() { followLink(u, link) }})
			}
			text = text[end:]
		}
	}
	bottom := u.timeline.bottom()
	for i := bottom; i >= max(bottom-linkLines, 0); i-- {
		add(b.Lines.At(i).Nick, b.Lines.At(i).Text)
	}
	add("topic", b.Topic())
	switch {
	case len(choices) == 0:
		u.status = "There are no recent links here"
	case u.openLink == nil:
		u.overlay = newPicker("Links: Enter copies one", choices)
	default:
		u.overlay = newPicker("Links: Enter opens one", choices)
	}
}

// followLink opens a link in a browser, and without one copies it.
func followLink(u *ui, link string) {
	copyLink := func(status string) {
		u.canvas.screen.SetClipboard([]byte(link))
		u.status = status
	}
	if u.openLink == nil {
		copyLink("Copied the link")
		return
	}
	u.chat.Loop.Go(func(ctx context.Context) {
		if err := u.openLink(ctx, link); err != nil {
			u.chat.Loop.Post(func() { copyLink("Copied the link, because no browser opened: " + err.Error()) })
		}
	})
}

// copyMessage puts the text of the selected or the last message on the terminal's clipboard.
func copyMessage(u *ui) {
	l := u.timeline.takeSelected(func(*chat.Line) bool { return true })
	if l == nil {
		u.status = "There is no message to copy"
		return
	}
	u.canvas.screen.SetClipboard([]byte(safe(ircfmt.Strip(l.Text))))
	u.status = "Copied the message from " + l.Nick
}
