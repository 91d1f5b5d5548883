package network

import (
	"fmt"

	"github.com/ergochat/irc-go/ircfmt"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/internal/rules"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// noteAttention posts a notice for a live mention, invitation or removal from a channel that the user may miss.
func noteAttention(n Locked, m *engine.Message, r *storage.Record, d rules.Decision) {
	switch {
	case m.Command == "KICK", m.Command == "PART":
		n.Channels.removals.note(n, m, r)
	case m.Command == "PRIVMSG" && len(m.Channels) > 0:
		noteMention(n, m.Buffer, r, d)
	case m.Command == "NOTICE" && len(m.Channels) > 0:
		d.Highlight = false // services and bots put nicks in their notices
		noteActivity(n, m.Buffer, r, d)
	case m.Own:
	case m.Command == "INVITE" && d.Notify && n.presence.Unattended():
		channel := wire.Param(&m.Message, 1)
		text := fmt.Sprintf("%s invited you to %s; /join it to accept", m.Nick(), channel)
		n.Notices.post(n, n.Notices.list.ID(notices.Invite, m.Nick(), channel, r.ID, r.Time), notices.Invite, text, text)
	}
}

// noteMention acts on what was said in a channel. A highlight becomes
// a notice if the user is at no device, or the channel stays detached.
func noteMention(n Locked, channel string, r *storage.Record, d rules.Decision) {
	noteActivity(n, channel, r, d)
	if !d.Highlight || !d.Notify {
		return
	}
	if p := n.Preferences.of(channel); n.presence.Unattended() || p.On&storage.Detached != 0 && p.AutoDetach.ReattachOn == storage.OnNone {
		// The headline does not quote the message, which each device gets by itself.
		headline := fmt.Sprintf("%s mentioned you in %s", r.Nick(), channel)
		n.Notices.post(n, mentionID(n, channel, r.ID, r.Time), notices.Mention, headline, headline+": "+ircfmt.Strip(r.Text()))
	}
}

func mentionID(n Locked, channel, id string, at storage.Millis) string {
	return n.Notices.list.ID(notices.Mention, ircstate.ASCII.Fold(channel), WholeID(id), at)
}
