package bouncer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/batcher"
	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

const (
	// maxWaiting bounds one device's commands that wait for an answer.
	maxWaiting = 2 * engine.MaxQueued

	// backlogNotice is the length of queue at which we say how to cancel it.
	backlogNotice = 30
)

var errTooManyWaiting = errors.New("too many of your commands are waiting for an answer")

// A pending is a device's command that waits for the upstream.
type pending struct {
	reply      *reply
	command    ircmsg.Message
	background bool
	since      time.Time
	// inPaste is set for a message that is sent while the device's last one is unanswered, and for that one.
	inPaste bool
	// kept is the copy of a message that is stored until it is answered.
	kept *storage.Outgoing
	// take, if set, is given the replies in place of the device.
	take func(*engine.Message)
	// done, if set, completes the reply in place of a report of any failure.
	done func(error)
}

// forward sends a command upstream, and its replies to d.
func (d *device) forward(r *reply, m *ircmsg.Message) {
	d.submit(&pending{reply: r, command: *m})
}

// forwardQuery is like forward for what clients ask by themselves, which must
// not delay what the user types.
func (d *device) forwardQuery(r *reply, m *ircmsg.Message) {
	d.submit(&pending{reply: r, command: *m, background: true})
}

// handleChat names the whole of a multiline message in a reply or reaction to one of its lines.
func (d *device) handleChat(r *reply, m *ircmsg.Message) {
	id := cmp.Or(wire.Tag(m, "+reply"), wire.Tag(m, "+draft/reply"))
	d.withServerID(r, m.Params[0], id, func(known string) {
		for _, tag := range [...]string{"+reply", "+draft/reply"} {
			if known != id && wire.Tag(m, tag) == id {
				m.SetTag(tag, known)
			}
		}
		d.say(r, m)
	})
}

// isPerishable reports whether m is a typing notification, which is worthless late and not worth an error.
func isPerishable(m *ircmsg.Message) bool { return m.Command == "TAGMSG" && m.HasTag("+typing") }

func (d *device) say(r *reply, m *ircmsg.Message) {
	n := d.network
	if isPerishable(m) && (!n.core.Ready() || n.core.Queued() > 0 || !n.core.HasCap("message-tags")) {
		return
	}
	if !n.core.Ready() {
		d.postpone(r, m)
		return
	}
	d.forward(r, m)
	switch queued := n.core.Queued(); {
	case queued <= 1:
		n.backlogged = false
	case queued >= backlogNotice && !n.backlogged:
		n.backlogged = true
		d.send(d.notice("Your lines are going out as fast as the server takes them. To drop the rest: /quote SLUICE CANCEL"))
	}
}

func (d *device) submit(p *pending) {
	core := d.network.core
	send := core.Send
	if p.background {
		send = core.SendBackground
	}
	var id engine.RequestID
	var err error
	switch {
	case d.waiting >= maxWaiting:
		err = errTooManyWaiting
	case !core.Ready() && !isOwnMode(core, &p.command):
		err = engine.ErrNotSent
	default:
		id, err = send(p.command)
	}
	if err != nil {
		p.conclude(err)
		return
	}
	d.await(id, p)
	if wire.IsChat(p.command.Command) && !isPerishable(&p.command) {
		if last := d.network.pending[id-1]; len(last) > 0 && last[0].reply.device == d && wire.IsChat(last[0].command.Command) {
			p.inPaste, last[0].inPaste = true, true
		}
		d.keep(id, p)
	}
}

// isOwnMode reports whether m sets our user modes, which clients do as soon as they connect.
func isOwnMode(core *engine.Core, m *ircmsg.Message) bool {
	return m.Command == "MODE" && len(m.Params) > 1 && core.State().Equal(m.Params[0], core.Nick())
}

func (d *device) await(id engine.RequestID, p *pending) {
	p.reply.later, p.since = true, d.network.core.Now()
	d.waiting++
	d.network.pending[id] = append(d.network.pending[id], p)
}

// isPrivate reports whether a reply to p is for its asker alone, and not news of the network.
func (p *pending) isPrivate(m *engine.Message) bool {
	switch {
	case p.take != nil:
		return true
	case m.Historical:
		return p.command.Command != "JOIN" // some servers replay a channel to whoever joins
	case p.isEcho(m):
		return p.reply.device.network.core.State().IsSelf(m.Buffer) // a message to ourselves is also delivered
	default:
		fromServer := m.Command == "NOTICE" && m.Buffer == ""
		return fromServer || pushesMetadata(m.Command) || wire.IsReply(&m.Message)
	}
}

func (p *pending) isEcho(m *engine.Message) bool {
	return m.Own && wire.IsChat(m.Command) && m.Command == p.command.Command
}

// answer gives the asker one reply.
func (p *pending) answer(m *engine.Message, record *storage.Record) {
	r := p.reply
	switch {
	case p.take != nil:
		p.take(m)
	case p.command.Command == "JOIN" && describesChannel(m.Command), pushesMetadata(m.Command):
		// Every device is sent these from the state, in the form that it expects.
	case p.isEcho(m):
		if r.device.caps.has(capEcho) {
			r.sendRecord(record)
		}
		r.end() // without labels upstream, the end of the request may be seconds away
	case m.Command == wire.RplWhoX && !r.device.caps.has(capMultiPrefix):
		cut := *record
		cut.Line = lineOf(r.device.withHighestFlag(m.Message, batcher.ParseQuery(p.command.Params)))
		r.sendRecord(&cut)
	default:
		r.sendRecord(record)
	}
}

func pushesMetadata(command string) bool {
	return slices.Contains([]string{"METADATA", irc.RPL_KEYVALUE, wire.RplKeyNotSet, wire.RplMetadataSyncLater}, command)
}

func describesChannel(numeric string) bool {
	switch numeric {
	case irc.RPL_TOPIC, wire.RplTopicWhoTime, irc.RPL_NAMREPLY, irc.RPL_ENDOFNAMES:
		return true
	default:
		return false
	}
}

func (n *network) finish(e engine.Done) {
	waiting := n.pending[e.Request]
	delete(n.pending, e.Request)
	for _, p := range waiting {
		p.reply.device.waiting--
		p.conclude(e.Err)
		p.reply.end()
		if p.kept != nil {
			n.bouncer.store.QueueOutgoingRemoval(n.id, *p.kept)
		}
	}
}

func (n *network) deferred(e engine.Deferred) {
	for _, p := range n.pending[e.Request] {
		d := p.reply.device
		what := strings.TrimSpace(p.command.Command + " " + wire.Param(&p.command, 0))
		switch {
		case p.command.Command == "METADATA":
			d.send(d.notice(fmt.Sprintf("The server limits how often that may change. Trying again in %v.", e.Wait)))
			continue
		case wire.IsChat(p.command.Command):
			what = "your message to " + wire.Param(&p.command, 0)
		}
		d.send(d.notice(fmt.Sprintf("The server has asked to slow down. Sluice sends %s again in %v.", what, e.Wait.Round(time.Second))))
	}
}

// closingNumerics gives the reply that a client waits for before it moves on.
var closingNumerics = map[string]string{
	"LIST":   irc.RPL_LISTEND,
	"NAMES":  irc.RPL_ENDOFNAMES,
	"WHO":    irc.RPL_ENDOFWHO,
	"WHOIS":  irc.RPL_ENDOFWHOIS,
	"WHOWAS": irc.RPL_ENDOFWHOWAS,
}

// conclude tells the asker of any failure that the upstream has not.
func (p *pending) conclude(err error) {
	r, m := p.reply, &p.command
	_, answered := errors.AsType[*engine.ReplyError](err)
	switch {
	case p.done != nil:
		p.done(err)
	case err == nil, errors.Is(err, engine.ErrCancelled):
	case answered && (!wire.IsChat(m.Command) || !r.device.out.Closed() && !p.inPaste):
		// The server's own error has told the asker. Within a paste, it does not show which line it means.
	case errors.Is(err, engine.ErrTooLong):
		r.numeric(wire.ErrInputTooLong, "Input line was too long")
	case wire.IsChat(m.Command):
		p.reportUndelivered(err)
	case m.Command == "SETNAME" && r.device.caps.has(capSetname):
		r.refuse("CANNOT_CHANGE_REALNAME", oneLine(err.Error()))
	default:
		r.fail(failureCode(err), fmt.Sprintf("%s failed: %v", wire.Word(m.Command), err))
		if numeric, ok := closingNumerics[m.Command]; ok {
			r.numeric(numeric, wire.Word(wire.Param(m, 0)), "End of "+m.Command)
		}
	}
}

// reportUndelivered puts a message that never left in the outbox. One that may
// be lost it quotes, so that the user can send it again.
func (p *pending) reportUndelivered(err error) {
	m, d := &p.command, p.reply.device
	if isPerishable(m) {
		return
	}
	switch {
	case errors.Is(err, engine.ErrNotSent) && p.kept != nil:
		d.network.hold(p.kept)
		p.kept = nil
	case d.out.Closed():
		d.network.reportUndelivered(m, p.since, err)
	default:
		p.reply.fail(failureCode(err), undeliveredText(m, err))
	}
}

func failureCode(err error) string {
	switch {
	case errors.Is(err, engine.ErrNotSent), errors.Is(err, engine.ErrUnconfirmed), errors.Is(err, errSecret):
		return "NOT_CONNECTED"
	case errors.Is(err, engine.ErrQueueFull), errors.Is(err, metadata.ErrQueueFull), errors.Is(err, errTooManyWaiting), errors.Is(err, errOutboxFull):
		return "QUEUE_FULL"
	case errors.Is(err, engine.ErrTimeout):
		return "TIMEOUT"
	default:
		return "CANNOT_SEND"
	}
}
