package device

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/batcher"
	"example.com/sluice/engine"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/internal/network/outbox"
	"example.com/sluice/metadata"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// maxWaiting bounds one device's commands that wait for an answer.
const maxWaiting = 2 * engine.MaxQueued

var errTooManyWaiting = errors.New("too many of your commands are waiting for an answer")

// A forwarded is a device's command that waits for the upstream. It turns what comes back into the device's reply.
type forwarded struct {
	network.Request
	reply *reply
	since time.Time
	// take, if set, is given the replies in place of the device.
	take func(network.Locked, *engine.Message)
	// done, if set, completes the reply in place of a report of any failure.
	done func(network.Locked, error)
}

func newForwarded(n network.Locked, r *reply, m *ircmsg.Message) *forwarded {
	f := &forwarded{reply: r, since: n.Core.Now()}
	f.Request = network.Request{From: r.device, Handler: f, Command: *m, Origin: r.device.stream.positionName()}
	return f
}

// forward sends a command upstream, and its replies to the device.
func forward(n network.Locked, r *reply, m *ircmsg.Message) { newForwarded(n, r, m).submit(n) }

// forwardQuery is like forward for what clients ask by themselves, which must not delay what the user types.
func forwardQuery(n network.Locked, r *reply, m *ircmsg.Message) {
	f := newForwarded(n, r, m)
	f.Background = true
	f.submit(n)
}

func (f *forwarded) submit(n network.Locked) {
	d, err := f.reply.device, errTooManyWaiting
	if d.waiting < maxWaiting {
		err = n.Requests.Submit(n, &f.Request)
	}
	if err != nil {
		f.conclude(n, err)
		return
	}
	f.reply.later = true
	d.waiting++
}

// fromState answers m from the state: at once if id is zero, and otherwise
// when that request of the engine's has filled the state in.
func fromState(n network.Locked, r *reply, m *ircmsg.Message, id engine.RequestID, answer func(network.Locked)) {
	if id == 0 {
		answer(n)
		return
	}
	f := newForwarded(n, r, m)
	if r.device.waiting >= maxWaiting {
		f.report(n, errTooManyWaiting)
		return
	}
	f.done = func(n network.Locked, err error) {
		switch refusal, refused := errors.AsType[*engine.ReplyError](err); {
		case refused:
			r.numeric(refusal.Reply.Command, refusal.Reply.Params[min(1, len(refusal.Reply.Params)):]...)
		case err != nil:
			f.report(n, err)
		default:
			answer(n)
		}
	}
	r.later = true
	r.device.waiting++
	n.Requests.Await(id, &f.Request)
}

// Reply implements [network.ReplyHandler].
func (f *forwarded) Reply(n network.Locked, m *engine.Message, record storage.Record) {
	defer f.reply.device.closeOnPanic()
	switch r := f.reply; {
	case f.take != nil:
		f.take(n, m)
	case f.Command.Command == "JOIN" && describesChannel(m.Command), network.PushesMetadata(m.Command):
		// Every device is sent these from the state, in the form that it expects.
	case f.IsEcho(m):
		if r.device.caps.has(capEcho) {
			r.sendRecord(n, &record)
		}
		r.end() // without labels upstream, the end of the request may be seconds away
	case m.Command == wire.RplWhoX && !r.device.caps.has(capMultiPrefix):
		record.Line = network.LineOf(withHighestFlag(n, m.Message, batcher.ParseQuery(f.Command.Params)))
		r.sendRecord(n, &record)
	default:
		r.sendRecord(n, &record)
	}
	f.reply.device.out.slowUpstream(n)
}

func describesChannel(numeric string) bool {
	switch numeric {
	case irc.RPL_TOPIC, wire.RplTopicWhoTime, irc.RPL_NAMREPLY, irc.RPL_ENDOFNAMES:
		return true
	default:
		return false
	}
}

// Deferred implements [network.ReplyHandler].
func (f *forwarded) Deferred(wait time.Duration) {
	defer f.reply.device.closeOnPanic()
	d, m := f.reply.device, &f.Command
	if m.Command == "METADATA" {
		d.out.send(d.notice(fmt.Sprintf("The server limits how often a profile may change. Trying again in %v.", wait)))
		return
	}
	what := strings.TrimSpace(m.Command + " " + wire.Param(m, 0))
	if wire.IsChat(m.Command) {
		what = "your message to " + wire.Param(m, 0)
	}
	d.out.send(d.notice(fmt.Sprintf("The server has asked to slow down. Sluice sends %s again in %v.", what, wait.Round(time.Second))))
}

// Done implements [network.ReplyHandler].
func (f *forwarded) Done(n network.Locked, err error) {
	defer f.reply.device.closeOnPanic()
	f.reply.device.waiting--
	f.conclude(n, err)
	f.reply.end()
}

func (f *forwarded) conclude(n network.Locked, err error) {
	if f.done != nil {
		f.done(n, err)
	} else {
		f.report(n, err)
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

// report tells the device of any failure that the upstream has not. A message that may be lost is quoted.
func (f *forwarded) report(n network.Locked, err error) {
	r, m := f.reply, &f.Command
	_, answered := errors.AsType[*engine.ReplyError](err)
	switch {
	case err == nil, errors.Is(err, engine.ErrCancelled):
	case answered && (!wire.IsChat(m.Command) || !r.device.out.ended() && !f.InPaste):
		// The device has had the server's own error. That is not enough in a paste, where it does not show which line failed.
	case errors.Is(err, engine.ErrTooLong):
		r.numeric(wire.ErrInputTooLong, "Input line was too long")
	case network.IsTypingNotification(m):
	case wire.IsChat(m.Command) && r.device.out.ended():
		n.Queue.ReportUndelivered(n, m, f.since, err)
	case wire.IsChat(m.Command):
		r.fail(failureCode(err), n.Queue.UndeliveredText(n, m, err))
	case m.Command == "SETNAME" && r.device.caps.has(capSetname):
		r.refuse("CANNOT_CHANGE_REALNAME", notices.OneLine(err.Error()))
	default:
		r.fail(failureCode(err), fmt.Sprintf("%s failed: %v", wire.Word(m.Command), err))
		if numeric, ok := closingNumerics[m.Command]; ok {
			r.numeric(numeric, wire.Word(wire.Param(m, 0)), "End of "+m.Command)
		}
	}
}

func failureCode(err error) string {
	switch {
	case errors.Is(err, engine.ErrNotSent), errors.Is(err, engine.ErrUnconfirmed), errors.Is(err, outbox.ErrSecret):
		return "NOT_CONNECTED"
	case errors.Is(err, engine.ErrQueueFull), errors.Is(err, metadata.ErrQueueFull), errors.Is(err, errTooManyWaiting), errors.Is(err, outbox.ErrFull):
		return "QUEUE_FULL"
	case errors.Is(err, engine.ErrTimeout):
		return "TIMEOUT"
	default:
		return "CANNOT_SEND"
	}
}
