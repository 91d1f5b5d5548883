package chat

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// An Outbox sends what the user types in a buffer, and shows there what became of it.
type Outbox struct {
	buffer *Buffer
	// pending holds the messages that the server has neither confirmed nor refused.
	pending []*Line
}

// Say sends a PRIVMSG, as a reply if replyTo is not nil. It is shown at once as
// [Sending], until the server's echo replaces it or it has [Failed].
func (o *Outbox) Say(text string, replyTo *Line) error {
	b, n := o.buffer, o.buffer.Network
	if b.IsMentions() {
		return errors.New("to answer a mention, go to it first")
	}
	if b.Name == "" {
		return errors.New("this buffer is for the server's messages; try /join #channel, /query NICK or /help")
	}
	if lines := commandLines(n.conn, b.Name, text); lines != nil {
		for _, line := range lines {
			_ = o.Say(line, replyTo) // it refuses only what this call has ruled out
		}
		return nil
	}
	m := wire.New("PRIVMSG", b.Name, text)
	l := &Line{Time: b.Lines.endTime(), Nick: n.Nick, Own: true, Delivery: Sending}
	l.setText(o.mask(&m))
	if replyTo != nil && replyTo.ID != "" && n.conn.hasCap("message-tags") {
		l.ReplyTo = replyTo.ID
		m.SetTag("+draft/reply", l.ReplyTo)
	}
	b.add(l, newer)
	o.pending, b.Unread.First, b.Typing.sentAt = append(o.pending, l), nil, time.Time{}
	n.conn.submit((*engine.Core).Say, m, request{
		reply: func(reply *engine.Message) bool {
			if reply.Own && reply.Command == "PRIVMSG" {
				o.remove(l)
			}
			return wire.IsError(&reply.Message) // the failed line will give the reason
		},
		deferred: func(time.Duration) { l.Delivery = Delayed },
		done: func(err error) {
			if err != nil {
				o.remove(l) // it is gone already if the first part of a long message was echoed
				l.Delivery, l.Failure = Failed, Reason(err)
				b.add(l, newer)
			}
		},
	})
	return nil
}

// confirmByText handles an echo that answers no request, as when a bouncer has held the message until it reconnected.
func (o *Outbox) confirmByText(text string) {
	if i := slices.IndexFunc(o.pending, func(l *Line) bool { return l.Text == text }); i >= 0 {
		o.remove(o.pending[i])
	}
}

func (o *Outbox) remove(l *Line) {
	o.buffer.Lines.remove(l)
	o.pending = slices.DeleteFunc(o.pending, func(other *Line) bool { return other == l })
}

// mask returns the text of m without any password, and tells the front end if it held one.
func (o *Outbox) mask(m *ircmsg.Message) string {
	n := o.buffer.Network
	masked := maskSecrets(n.conn, m)
	if masked != wire.Last(m) {
		n.client.front.SentSecret(wire.Last(m))
	}
	return masked
}

// Send sends any other command. Its replies are shown like other messages.
func (o *Outbox) Send(m ircmsg.Message) {
	b, command := o.buffer, strings.ToUpper(m.Command)
	o.mask(&m)
	o.leaveMentions()
	b.Network.conn.submit((*engine.Core).Send, m, request{
		reply: func(reply *engine.Message) bool { // Ergo answers a JOIN with every member's profile
			_, _, isProfile := metadata.Draft2.ParseUpdate(&reply.Message)
			return isProfile && command != "METADATA"
		},
		deferred: func(wait time.Duration) {
			b.show(Info, fmt.Sprintf("The server asked you to slow down. %s will be sent again in %v.", command, max(wait.Round(time.Second), time.Second)))
		},
		done: o.reportFailure(command),
	})
}

// leaveMentions opens the server's buffer, where the replies to a command from the buffer of mentions appear.
func (o *Outbox) leaveMentions() {
	if b := o.buffer; b.IsMentions() {
		b.Network.client.redirect(b, b.Network.Server)
	}
}

// reportFailure returns a function that shows why a command failed, unless the server's reply has shown that.
func (o *Outbox) reportFailure(command string) func(error) {
	return func(err error) {
		if err != nil && !isRefusal(err) {
			o.buffer.ShowError(command + " failed: " + err.Error())
		}
	}
}

// React adds our reaction to l, or takes it back if it is there.
func (o *Outbox) React(l *Line, text string) {
	m, tag := wire.New("TAGMSG", o.buffer.Name), "+draft/react"
	if slices.Contains(l.Reactions, Reaction{text, o.buffer.Network.Nick}) {
		tag = "+draft/unreact"
	}
	m.UpdateTags(map[string]string{"+draft/reply": l.ID, tag: text})
	o.Send(m)
}

// Cancel drops all that waits to be sent to the buffer's network, here and at Sluice.
func (o *Outbox) Cancel() {
	n := o.buffer.Network
	withCore(n.conn, (*engine.Core).CancelQueued)
	if n.viaSluice {
		o.Send(wire.New("SLUICE", "CANCEL"))
	}
}
