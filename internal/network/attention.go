package network

import (
	"fmt"

	"github.com/ergochat/irc-go/ircfmt"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// noteAttention posts a notice for a live mention, invitation or removal from a channel that the user may miss.
func noteAttention(n Locked, m *engine.Message, r *storage.Record) {
	switch {
	case m.Command == "KICK", m.Command == "PART":
		n.channels.removals.note(n, m, r)
	case m.Own:
	case m.Command == "PRIVMSG" && len(m.Channels) > 0:
		noteMention(n, m.Buffer, r)
	case m.Command == "INVITE" && n.Core.State().IsSelf(wire.Param(&m.Message, 0)) && n.presence.Unattended() && !n.Preferences.Has(m.Nick(), storage.Blocked):
		channel := wire.Param(&m.Message, 1)
		text := fmt.Sprintf("%s invited you to %s; /join it to accept", m.Nick(), channel)
		n.notices.Post(n.bot(), n.notices.ID(notices.Invite, m.Nick(), channel, r.ID, r.Time), notices.Invite, text, text)
	}
}

// noteMention checks what someone else has said in a channel. A mention reattaches
// a detached channel, and becomes a notice if the user is at no device.
func noteMention(n Locked, channel string, r *storage.Record) {
	if !r.Detached && !n.presence.Unattended() || !n.Core.State().Mentions(r.Text()) || n.Preferences.Blocks(r) {
		return
	}
	n.Reattach(channel)
	if n.presence.Unattended() && !n.Preferences.Has(channel, storage.Muted) {
		// The headline does not quote the message, which each device gets by itself.
		headline := fmt.Sprintf("%s mentioned you in %s", r.Nick(), channel)
		n.notices.Post(n.bot(), mentionID(n, channel, r.ID, r.Time), notices.Mention, headline, headline+": "+ircfmt.Strip(r.Text()))
	}
}

func mentionID(n Locked, channel, id string, at storage.Millis) string {
	return n.notices.ID(notices.Mention, ircstate.ASCII.Fold(channel), WholeID(id), at)
}
