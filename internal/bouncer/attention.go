package bouncer

import (
	"fmt"

	"github.com/ergochat/irc-go/ircfmt"

	"example.com/sluice/engine"
	"example.com/sluice/internal/wire"
	"example.com/sluice/storage"
)

// noteAttention acts on a live message that calls for the user: a mention
// brings a detached channel back, and one that nobody is there to see is collected.
func (n *network) noteAttention(m *engine.Message, r *storage.Record) {
	state := n.core.State()
	switch {
	case m.Own || m.Command != "PRIVMSG" && m.Command != "INVITE":
	case m.Command == "INVITE":
		channel := wire.Param(&m.Message, 1)
		if state.IsSelf(wire.Param(&m.Message, 0)) && n.unattended() && !n.prefers(m.Nick(), storage.Blocked) {
			text := fmt.Sprintf("%s invited you to %s; /join it to accept", m.Nick(), channel)
			n.post(n.noticeID(inviteNotice, m.Nick(), channel, r.ID, r.Time), inviteNotice, text, text)
		}
	case len(m.Channels) == 0 || !r.Quiet && !n.unattended(), !state.Mentions(m.Text()), n.isBlocked(r):
	default:
		if n.reattach(m.Buffer); n.unattended() && !n.prefers(m.Buffer, storage.Muted) {
			// The headline does not quote the message, which each device gets by itself.
			headline := fmt.Sprintf("%s mentioned you in %s", m.Nick(), m.Buffer)
			n.post(n.noticeID(mentionNotice, m.Buffer, wholeID(r.ID), r.Time), mentionNotice, headline, headline+": "+ircfmt.Strip(m.Text()))
		}
	}
}
