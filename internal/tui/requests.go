package tui

import (
	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
)

// A request is a command of ours that waits for its replies.
type request struct {
	// take is given each reply, and reports whether that is all to be done with it.
	take func(*engine.Message) bool
	done func(error)
}

// submit sends m by way of one of the Core's methods.
func (n *network) submit(send func(*engine.Core, ircmsg.Message) (engine.RequestID, error), m ircmsg.Message, r request) {
	var id engine.RequestID
	var err error
	n.client.Do(func(core *engine.Core) { id, err = send(core, m) })
	if err == nil {
		n.requests[id] = &r
	} else if r.done != nil {
		r.done(err)
	}
}

// query sends what the user did not type, and gives done all its replies.
func (n *network) query(m ircmsg.Message, done func([]engine.Message, error)) {
	var replies []engine.Message
	n.submit((*engine.Core).SendBackground, m, request{
		take: func(m *engine.Message) bool {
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

func updatesIn(replies []engine.Message) (updates []metadata.Update) {
	for i := range replies {
		if _, u, ok := metadata.Draft2.ParseUpdate(&replies[i].Message); ok {
			updates = append(updates, u)
		}
	}
	return updates
}
