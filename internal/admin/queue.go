package admin

import (
	"context"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/wire"
)

func init() {
	Register(ListQueue{})
	Register(ClearQueue{})
}

// ListQueue returns what is waiting to be sent to a network.
type ListQueue struct {
	Scope
}

// Queue is the result of [ListQueue].
type Queue struct {
	// Total counts all waiting commands. Messages has those that are held until the network is connected.
	Total    int             `json:"total"`
	Messages []QueuedMessage `json:"messages"`
}

// A QueuedMessage is a message that a device typed and the network has not yet been sent.
type QueuedMessage struct {
	Time   time.Time `json:"time"`
	Target string    `json:"target"`
	Text   string    `json:"text"`
}

// Run implements [Command].
func (c ListQueue) Run(_ context.Context, env Env) (Queue, error) {
	user, network, err := c.one(env.orFirstAdmin())
	if err != nil {
		return Queue{}, err
	}
	waiting, total, err := env.Bouncer.Networks.Named(user, network).Queue()
	queue := Queue{Total: total}
	for _, o := range waiting {
		m, _ := ircmsg.ParseLine(o.Line) // the bouncer encoded it
		queue.Messages = append(queue.Messages, QueuedMessage{o.Typed.Time(), wire.Param(&m, 0), wire.Param(&m, 1)})
	}
	return queue, err
}

// ClearQueue drops what is waiting to be sent to a network, and returns the number of commands dropped.
type ClearQueue ListQueue

// Run implements [Command].
func (c ClearQueue) Run(_ context.Context, env Env) (int, error) {
	user, network, err := c.one(env)
	if err != nil {
		return 0, err
	}
	return env.Bouncer.Networks.Named(user, network).ClearQueue()
}
