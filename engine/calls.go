package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// MaxReplies is how many replies [Client.Request] keeps.
const MaxReplies = 100_000

// Errors of a [Client].
var (
	ErrStopped        = errors.New("the client has stopped")
	ErrTooManyReplies = fmt.Errorf("more than %d replies", MaxReplies)
)

// clientAskers is where the askers of [Client.Lookup] begin, clear of those that a handler may count.
const clientAskers metadata.Asker = 1 << 63

// A call is a [Client.Request] that waits.
type call struct {
	replies []Message
	err     error
	done    chan struct{}
}

// Say queues a PRIVMSG, as [Core.Say] does, and returns without waiting.
// Once [Client.Run] has ended, it returns [ErrStopped].
func (c *Client) Say(target, text string) (err error) {
	c.Do(func(core *Core) {
		if c.ended {
			err = ErrStopped
		} else {
			_, err = core.Say(wire.New("PRIVMSG", target, text))
		}
	})
	return err
}

// Request sends a command and returns its own replies, whether or not the
// server has labeled-response. If the server refuses the command, the replies
// come with a [*ReplyError] or [*metadata.Error]; see [Done] for the other
// errors. When ctx ends first, a command that is still queued is not sent.
func (c *Client) Request(ctx context.Context, command string, params ...string) ([]Message, error) {
	return c.RequestMessage(ctx, wire.New(command, params...))
}

// RequestMessage is [Client.Request] for a command with client tags.
func (c *Client) RequestMessage(ctx context.Context, m ircmsg.Message) ([]Message, error) {
	return c.request(ctx, func(core *Core) (RequestID, error) {
		r, err := core.newRequest(m)
		if err != nil {
			return 0, err
		}
		r.urgent = true
		return core.enqueue(r)
	})
}

// RequestBackground is [Client.Request] by way of [Core.SendBackground].
func (c *Client) RequestBackground(ctx context.Context, command string, params ...string) ([]Message, error) {
	return c.request(ctx, func(core *Core) (RequestID, error) { return core.SendBackground(wire.New(command, params...)) })
}

func (c *Client) request(ctx context.Context, send func(*Core) (RequestID, error)) ([]Message, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	pending := &call{done: make(chan struct{})}
	var id RequestID
	var err error
	c.Do(func(core *Core) {
		if id, err = send(core); err == nil {
			c.calls[id] = pending
		}
	})
	if err != nil {
		return nil, err
	}
	if _, err := waitFor(ctx, c, pending.done); err != nil {
		c.Do(func(core *Core) {
			delete(c.calls, id)
			core.Cancel(id)
		})
		return nil, err
	}
	return pending.replies, pending.err
}

// Lookup returns the profile of a nick, or of a channel that we are in: from
// the cache, or else when its turn in the drip has come. On a network without
// metadata it returns [metadata.ErrUnsupported].
func (c *Client) Lookup(ctx context.Context, target string) (profile metadata.Profile, err error) {
	answers := make(chan metadata.Answer, 1)
	var asker metadata.Asker
	var wait bool
	c.Do(func(core *Core) {
		c.lastAsker++
		asker = clientAskers + c.lastAsker
		profile, wait, err = core.Profiles().Ask(asker, target)
		if wait {
			c.lookups[asker] = answers
		}
	})
	if !wait {
		return profile, err
	}
	answer, err := waitFor(ctx, c, answers)
	if err != nil {
		c.Do(func(core *Core) {
			delete(c.lookups, asker)
			core.Profiles().Withdraw(asker)
		})
	}
	return answer.Profile, cmp.Or(err, answer.Err)
}

// waitFor waits for a result for as long as one can come and is wanted.
func waitFor[T any](ctx context.Context, c *Client, results <-chan T) (result T, err error) {
	select {
	case result = <-results:
	case <-ctx.Done():
		err = context.Cause(ctx)
	case <-c.stopped:
		err = ErrStopped
	}
	return result, err
}

func (c *Client) answerCalls(event Event) {
	switch e := event.(type) {
	case Message:
		if pending := c.calls[e.Request]; pending != nil && len(pending.replies) < MaxReplies {
			pending.replies = append(pending.replies, e)
		} else if pending != nil {
			pending.err = ErrTooManyReplies
		}
	case Done:
		if pending := c.calls[e.Request]; pending != nil {
			delete(c.calls, e.Request)
			pending.err = cmp.Or(e.Err, pending.err)
			close(pending.done)
		}
	case LookedUp:
		for _, asker := range e.Askers {
			if answers := c.lookups[asker]; answers != nil {
				delete(c.lookups, asker)
				answers <- e.Answer
			}
		}
	}
}
