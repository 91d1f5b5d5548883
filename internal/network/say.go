package network

import (
	"context"
	"errors"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

// scriptOrigin marks what [Network.Say] sends. No device's name has a space, so every device is shown it.
const scriptOrigin = " script"

// ErrHeld says that a message has not been sent, but will be if the network is back soon.
var ErrHeld = errors.New("the connection ended first, so it waits in the outbox; see 'queue'")

// A confirmation is the [ReplyHandler] of a message from [Network.Say].
type confirmation struct {
	done chan struct{}
	err  error // valid once done is closed
}

func (*confirmation) Reply(Locked, *engine.Message, storage.Record) {}
func (*confirmation) Deferred(time.Duration)                        {}

func (c *confirmation) Done(n Locked, err error) {
	if c.err = err; err == nil && !n.Core.Ready() {
		c.err = ErrHeld
	}
	close(c.done)
}

// confirmations holds those that [Network.AwaitSaid] has yet to return.
type confirmations map[engine.RequestID]*confirmation

func (cs *confirmations) add(id engine.RequestID, c *confirmation) {
	if *cs == nil {
		*cs = confirmations{}
	}
	(*cs)[id] = c
}

// Say sends a message at the server's pace. Call [Network.AwaitSaid] with the id that it returns.
// It returns [engine.ErrNotSent], and keeps nothing, if the network is not connected.
func (nw *Network) Say(m ircmsg.Message) (id engine.RequestID, err error) {
	c := &confirmation{done: make(chan struct{})}
	r := &Request{Handler: c, Command: m, Origin: scriptOrigin}
	nw.Do(func(n Locked) {
		if err = n.Requests.Submit(n, r); err == nil {
			id = r.id
			n.said.add(id, c)
		}
	})
	return id, err
}

// AwaitSaid returns nil once the server has a message. If ctx ends first, it returns
// that error, and may be called again: in the next process too, after an upgrade.
func (nw *Network) AwaitSaid(ctx context.Context, id engine.RequestID) error {
	var c *confirmation
	if nw.Do(func(n Locked) { c = n.said[id] }); c == nil {
		return engine.ErrUnconfirmed
	}
	select {
	case <-c.done:
		nw.Do(func(n Locked) { delete(n.said, id) })
		return c.err
	case <-nw.stopped:
		return engine.ErrUnconfirmed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// An outcomeSnapshot is a confirmation's part of a [snapshot].
type outcomeSnapshot struct {
	Done  bool
	Error string
}

func (cs confirmations) snapshot() map[engine.RequestID]outcomeSnapshot {
	s := map[engine.RequestID]outcomeSnapshot{}
	for id, c := range cs {
		var outcome outcomeSnapshot
		select {
		case <-c.done:
			if outcome.Done = true; c.err != nil {
				outcome.Error = c.err.Error()
			}
		default:
		}
		s[id] = outcome
	}
	return s
}

func (cs *confirmations) restore(s map[engine.RequestID]outcomeSnapshot) {
	for id, outcome := range s {
		c := &confirmation{done: make(chan struct{})}
		if outcome.Error != "" {
			c.err = errors.New(outcome.Error)
		}
		if outcome.Done {
			close(c.done)
		}
		cs.add(id, c)
	}
}
