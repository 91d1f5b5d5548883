package bouncer

import (
	"fmt"

	"github.com/ergochat/irc-go/ircfmt"

	"example.com/sluice/engine"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// noteAttention acts on a live message that calls for the user.
func (n *network) noteAttention(m *engine.Message, r *storage.Record) {
	switch {
	case m.Own:
	case m.Command == "PRIVMSG" && len(m.Channels) > 0:
		n.noteMention(m.Buffer, r)
	case m.Command == "INVITE" && n.core.State().IsSelf(wire.Param(&m.Message, 0)) && n.unattended() && !n.prefers(m.Nick(), storage.Blocked):
		channel := wire.Param(&m.Message, 1)
		text := fmt.Sprintf("%s invited you to %s; /join it to accept", m.Nick(), channel)
		n.post(n.noticeID(inviteNotice, m.Nick(), channel, r.ID, r.Time), inviteNotice, text, text)
	}
}

// noteMention takes what someone else has said in a channel. A mention brings
// a detached channel back, and one that nobody is there to see is collected.
func (n *network) noteMention(channel string, r *storage.Record) {
	if !r.Detached && !n.unattended() || !n.core.State().Mentions(r.Text()) || n.isBlocked(r) {
		return
	}
	n.reattach(channel)
	if n.unattended() && !n.prefers(channel, storage.Muted) {
		// The headline does not quote the message, which each device gets by itself.
		headline := fmt.Sprintf("%s mentioned you in %s", r.Nick(), channel)
		n.post(n.mentionID(channel, r.ID, r.Time), mentionNotice, headline, headline+": "+ircfmt.Strip(r.Text()))
	}
}

func (n *network) mentionID(channel, id string, at storage.Millis) string {
	return n.noticeID(mentionNotice, ircstate.ASCII.Fold(channel), wholeID(id), at)
}

// forgetMention withdraws the notice, and its quotation, of a message that was taken back.
func (n *network) forgetMention(channel, id string, at storage.Millis) {
	if notice, ok := n.notices[n.mentionID(channel, id, at)]; ok && notice.Text != "" {
		notice.Text = ""
		n.dismiss(notice)
	}
}
