package network

import (
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/network/notices"
	"example.com/sluice/internal/network/outbox"
	"example.com/sluice/storage"
)

// Postpone stores a message for when the network is connected. origin is the sender's position name.
func (n Locked) Postpone(origin string, m *ircmsg.Message) error {
	return n.outbox.Add(outboxOwner(n.withCore()), origin, m)
}

// ReportUndelivered posts a notice that quotes a message that may be lost.
func (n Locked) ReportUndelivered(m *ircmsg.Message, typed time.Time, err error) {
	head, _ := n.Network.History.Head() // in the id, so that two equal messages each get a notice
	text := n.UndeliveredText(m, err)
	n.notices.Post(n.bot(), n.notices.ID(notices.Undelivered, typed.UnixNano(), head), notices.Undelivered, text, text)
}

// UndeliveredText says why m was not delivered, and quotes it with any secret masked.
func (n Locked) UndeliveredText(m *ircmsg.Message, err error) string {
	safe := *m
	if params := n.recorder.masker.Params(m, true, n.Core.State()); params != nil {
		safe.Params = params
	}
	return outbox.UndeliveredText(&safe, err)
}

// Queued counts the user's commands that wait, in the engine or the outbox.
func (n Locked) Queued() int { return n.Core.Queued() + n.outbox.Len() }

// ClearQueue drops those commands, and returns how many they were.
func (n Locked) ClearQueue() int {
	return n.Core.CancelQueued() + n.outbox.Clear(outboxOwner(n.withCore()))
}

// Outgoing returns the messages that wait for a connection, oldest first.
func (n Locked) Outgoing() []storage.Outgoing { return n.outbox.List(n.Core.Ready()) }
