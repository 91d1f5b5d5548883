package chat

import (
	"context"
	"errors"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// A conn runs one engine client, and matches the replies to the commands that were sent on it.
type conn struct {
	client   *engine.Client
	stop     context.CancelFunc
	requests map[engine.RequestID]request
}

// A request says what to do with the answers to one command. Each function may be nil.
type request struct {
	// reply reports whether it has consumed m. If not, m is shown like any other message.
	reply func(m *engine.Message) bool
	// deferred is called if the server says to slow down. The engine sends the command again after wait.
	deferred func(wait time.Duration)
	done     func(error)
}

func discard(*engine.Message) bool { return true }

// run connects. The loop's owner calls handle with each event that no request consumes.
func (c *conn) run(loop *Loop, handle func(engine.Event)) {
	ctx, stop := context.WithCancel(loop.ctx)
	c.stop = stop
	waiting := newBacklog()
	c.client.Handle(waiting.add)
	c.client.Pace(func() { waiting.awaitRoom(ctx) })
	loop.running.Go(func() { _ = c.client.Run(ctx) }) // it ends only when told to
	loop.running.Go(func() {
		for ctx.Err() == nil {
			for _, event := range waiting.take(ctx) {
				loop.Post(func() {
					if ctx.Err() == nil && !c.consume(event) {
						handle(event)
					}
				})
			}
		}
	})
}

func (c *conn) consume(event engine.Event) bool {
	switch e := event.(type) {
	case engine.Message:
		r := c.requests[e.Request]
		return r.reply != nil && r.reply(&e)
	case engine.Deferred:
		if r := c.requests[e.Request]; r.deferred != nil {
			r.deferred(e.Wait)
		}
	case engine.Done:
		r := c.requests[e.Request]
		delete(c.requests, e.Request)
		if r.done != nil {
			r.done(e.Err)
		}
	default:
		return false
	}
	return true
}

// A sendFunc is one of the Core's methods that queue a command.
type sendFunc func(*engine.Core, ircmsg.Message) (engine.RequestID, error)

// submit sends m, and has r deal with the answers.
func (c *conn) submit(send sendFunc, m ircmsg.Message, r request) {
	var id engine.RequestID
	var err error
	c.client.Do(func(core *engine.Core) { id, err = send(core, m) })
	if err == nil {
		c.requests[id] = r
	} else if r.done != nil {
		r.done(err)
	}
}

// query sends a command that the user did not type. done, if not nil, gets its replies, which are not shown.
func (c *conn) query(m ircmsg.Message, done func([]engine.Message, error)) {
	c.gather(sendQuery, m, done)
}

// sendQuery keeps a query out of the user's way, except on Sluice, which has no throttle and answers most by itself.
// Background requests go one at a time, so there history would wait for each MODE or WHO that a slow server must answer.
func sendQuery(core *engine.Core, m ircmsg.Message) (engine.RequestID, error) {
	if core.Ready() && core.State().ISupport().Has("SLUICE") {
		return core.Send(m)
	}
	return core.SendBackground(m)
}

// gather is like query, by way of any of the Core's methods.
func (c *conn) gather(send sendFunc, m ircmsg.Message, done func([]engine.Message, error)) {
	var replies []engine.Message
	c.submit(send, m, request{
		reply: func(m *engine.Message) bool {
			replies = append(replies, *m)
			return m.Command != "BOUNCER" // soju announces a new network among the replies to the command that made it
		},
		done: func(err error) {
			if done != nil {
				done(replies, err)
			}
		},
	})
}

// withCore returns the result of f. The Core is only lent, so the result must not point into it.
func withCore[T any](c *conn, f func(*engine.Core) T) (result T) {
	c.client.Do(func(core *engine.Core) { result = f(core) })
	return result
}

func (c *conn) hasCap(name string) bool {
	return withCore(c, func(core *engine.Core) bool { return core.HasCap(name) })
}

// Reason returns why a command failed, in the server's own words if it gave any.
func Reason(err error) string {
	if refusal, ok := errors.AsType[*engine.ReplyError](err); ok {
		return wire.Last(&refusal.Reply)
	}
	return err.Error()
}

func updatesIn(replies []engine.Message) (updates []metadata.Update) {
	for i := range replies {
		if _, u, ok := metadata.Draft2.ParseUpdate(&replies[i].Message); ok {
			updates = append(updates, u)
		}
	}
	return updates
}
