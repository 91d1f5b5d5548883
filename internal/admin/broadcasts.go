package admin

import (
	"context"
	"time"

	"example.com/sluice/internal/bouncer"
)

func init() {
	Register(SendBroadcast{})
	Register(ListBroadcasts{})
	Register(DismissBroadcasts{})
}

// SendBroadcast tells every user one line of text, once.
type SendBroadcast struct {
	Text string
}

// BroadcastSent is the result of [SendBroadcast]. Told counts those of Users who were connected.
type BroadcastSent struct {
	Users, Told int
}

// Run implements [Command].
func (c SendBroadcast) Run(_ context.Context, env Env) (sent BroadcastSent, err error) {
	if !env.Caller.Admin {
		return sent, ErrNotAdmin
	}
	sent.Users, sent.Told, err = env.Bouncer.Broadcasts.Send(c.Text)
	return sent, err
}

// ListBroadcasts returns those that the caller has not been told, oldest first.
type ListBroadcasts struct{}

// Run implements [Command].
func (ListBroadcasts) Run(_ context.Context, env Env) ([]bouncer.Broadcast, error) {
	return env.Bouncer.Broadcasts.Waiting(env.Caller.User)
}

// DismissBroadcasts says that the caller has read those up to a time.
type DismissBroadcasts struct {
	Through time.Time
}

// Run implements [Command].
func (c DismissBroadcasts) Run(_ context.Context, env Env) (struct{}, error) {
	return struct{}{}, env.Bouncer.Broadcasts.Dismiss(env.Caller.User, c.Through)
}
