package device

import (
	"cmp"
	"fmt"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/network/outbox"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// handleChat serves PRIVMSG, NOTICE and TAGMSG. A reply or reaction to one line of a multiline message is sent as one to the whole.
func handleChat(n network.Locked, r *reply, m *ircmsg.Message) {
	id := cmp.Or(wire.Tag(m, "+reply"), wire.Tag(m, "+draft/reply"))
	withServerID(n, r, m.Params[0], id, func(n network.Locked, known string) {
		for _, tag := range [...]string{"+reply", "+draft/reply"} {
			if known != id && wire.Tag(m, tag) == id {
				m.SetTag(tag, known)
			}
		}
		say(n, r, m)
	})
}

// say sends a message, or leaves it in the outbox while the network is down.
func say(n network.Locked, r *reply, m *ircmsg.Message) {
	d, perishable := r.device, network.IsTypingNotification(m)
	if perishable && (!n.Core.Ready() || n.Core.Queued() > 0 || !n.Core.HasCap("message-tags")) {
		return
	}
	if !perishable {
		d.flushStore()
	}
	if n.Core.Ready() {
		forward(n, r, m)
		if n.Requests.LongPasteBegan(n) {
			d.out.send(d.notice("Your lines are going out as fast as the server takes them. To drop the rest: /quote SLUICE CANCEL"))
		}
	} else if err := n.Queue.Postpone(n, d.stream.positionName(), m); err != nil {
		r.fail(failureCode(err), n.Queue.UndeliveredText(n, m, err))
	} else if !d.toldQueued {
		d.toldQueued = true
		r.note("QUEUED", fmt.Sprintf("%s is not connected. Your messages wait up to %v for it; see /msg %s queue", n.Network.Name, outbox.MaxAge, network.BotNick))
	}
}

func handleRedact(n network.Locked, r *reply, m *ircmsg.Message) {
	withServerID(n, r, m.Params[0], m.Params[1], func(n network.Locked, id string) {
		m.Params[1] = id
		forward(n, r, m)
	})
}

// withServerID calls proceed with the id by which the server knows a message of a
// buffer. For a line of a multiline message, that is the id of the whole.
func withServerID(n network.Locked, r *reply, buffer, id string, proceed func(n network.Locked, id string)) {
	d := r.device
	var b *storage.Buffer
	if network.WholeID(id) != id {
		b = n.Network.History.Buffer(buffer)
	}
	if b == nil {
		proceed(n, id)
		return
	}
	r.later = true
	d.jobs.Add(func() {
		part, hasPart, _ := b.Locate(id) // if history cannot be read, the id is sent unchanged
		if whole, hasWhole, _ := b.Locate(network.WholeID(id)); hasPart && hasWhole && whole.Time == part.Time {
			id = network.WholeID(id)
		}
		d.do(func(n network.Locked) {
			r.later = false
			proceed(n, id)
			if !r.later {
				r.end()
			}
		})
	})
}
