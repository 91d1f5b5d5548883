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

// Say sends a message at the server's pace, and returns nil once the server has it.
// It returns [engine.ErrNotSent], and keeps nothing, if the network is not connected.
func (nw *Network) Say(ctx context.Context, m ircmsg.Message) (err error) {
	done := make(confirmation, 1)
	nw.Do(func(n Locked) { err = n.Submit(&Request{Handler: done, Command: m, Origin: scriptOrigin}) })
	if err != nil {
		return err
	}
	select {
	case err := <-done:
		return err
	case <-nw.stopped:
		return engine.ErrUnconfirmed
	case <-ctx.Done():
		return engine.ErrUnconfirmed
	}
}

// A confirmation is the [ReplyHandler] that passes on only the outcome.
type confirmation chan error

func (confirmation) Reply(Locked, *engine.Message, storage.Record) {}
func (confirmation) Deferred(time.Duration)                        {}

func (c confirmation) Done(n Locked, err error) {
	if err == nil && !n.Core.Ready() {
		err = ErrHeld
	}
	c <- err
}
