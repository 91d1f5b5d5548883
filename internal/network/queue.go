package network

import (
	"fmt"
	"maps"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/network/notices"
	"example.com/sluice/internal/network/outbox"
	"example.com/sluice/metadata"
	"example.com/sluice/storage"
)

// A Queue holds the user's messages and profile edits until the server has them.
type Queue struct {
	outbox outbox.Outbox
	edits  outbox.Edits
}

// Postpone stores a message for when the network is connected. origin is the sender's position name.
func (q *Queue) Postpone(n Locked, origin string, m *ircmsg.Message) error {
	return q.outbox.Add(outboxOwner(n.withCore()), origin, m)
}

// ReportUndelivered posts a notice that quotes a message that may be lost.
func (q *Queue) ReportUndelivered(n Locked, m *ircmsg.Message, typed time.Time, err error) {
	head, _ := n.Network.History.Head() // in the id, so that two equal messages each get a notice
	text := q.UndeliveredText(n, m, err)
	n.Notices.post(n, n.Notices.list.ID(notices.Undelivered, typed.UnixNano(), head), notices.Undelivered, text, text)
}

// UndeliveredText says why m was not delivered, and quotes it with any secret masked.
func (q *Queue) UndeliveredText(n Locked, m *ircmsg.Message, err error) string {
	safe := *m
	if params := n.recorder.masker.Params(m, true, n.Core.State()); params != nil {
		safe.Params = params
	}
	return outbox.UndeliveredText(&safe, err)
}

// Len counts the user's commands that wait, in the engine or the outbox.
func (q *Queue) Len(n Locked) int { return n.Core.Queued() + q.outbox.Len() }

// Clear drops those commands, and returns how many they were.
func (q *Queue) Clear(n Locked) int {
	return n.Core.CancelQueued() + q.outbox.Clear(outboxOwner(n.withCore()))
}

// Waiting returns the messages that wait for a connection, oldest first.
func (q *Queue) Waiting(n Locked) []storage.Outgoing { return q.outbox.List(n.Core.Ready()) }

// maxOwnValue is what fits in a line, and Ergo's limit.
const maxOwnValue = 320

// EditProfile sets keys of the user's own profile, now or when the network next
// connects. An empty value deletes its key. It returns the profile as it will then be.
func (q *Queue) EditProfile(n Locked, edits map[string]string) (map[string]string, error) {
	for key, value := range edits {
		if len(value) > maxOwnValue || !utf8.ValidString(value) || strings.ContainsAny(value, "\r\n\x00") {
			return nil, fmt.Errorf("%s must be one line of up to %d bytes of UTF-8", key, maxOwnValue)
		}
	}
	if n.Core.Ready() && n.Core.Profiles().Dialect() == metadata.None {
		return nil, fmt.Errorf("%s has no metadata, so there are no profiles on it", n.Network.Name)
	}
	held := n.Core.Profiles().Of(n.Core.State().Self())
	if !n.Core.Ready() {
		held, _, _ = n.Core.Profiles().Ask(0, metadata.Own) // there may be none saved
	}
	for key, value := range edits {
		q.edits.Set(n.Core, key, value)
	}
	profile := map[string]string{}
	for _, entry := range held {
		profile[entry.Key] = entry.Value
	}
	maps.Insert(profile, q.edits.All())
	return profile, nil
}
