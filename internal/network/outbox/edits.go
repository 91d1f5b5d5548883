package outbox

import (
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// A Sender queues a command behind those that the user has typed.
type Sender interface {
	SendBackground(ircmsg.Message) (engine.RequestID, error)
}

// An EditStore saves changes to [Edits] without waiting.
type EditStore interface {
	QueueProfileEdit(key, value string)
	QueueProfileEditRemoval(key string)
}

// Edits holds changes to the user's own profile until the server has answered them.
type Edits struct {
	store   EditStore
	values  map[string]string
	sending map[engine.RequestID]metadata.Entry
}

// NewEdits returns the edits that the store held of a network.
func NewEdits(store EditStore, values map[string]string) Edits {
	return Edits{store: store, values: values}
}

// Set sets a key, now or on the next connection. An empty value deletes it.
func (e *Edits) Set(s Sender, key, value string) {
	e.values[key] = value
	e.store.QueueProfileEdit(key, value)
	e.send(s, key)
}

// All yields the keys and values that wait.
func (e *Edits) All() iter.Seq2[string, string] { return maps.All(e.values) }

// SendAll sends every edit, on a new connection.
func (e *Edits) SendAll(s Sender) {
	for _, key := range slices.Sorted(maps.Keys(e.values)) {
		e.send(s, key)
	}
}

func (e *Edits) send(s Sender, key string) {
	set := wire.New("METADATA", "*", "SET", key)
	if e.values[key] != "" {
		set.Params = append(set.Params, e.values[key])
	}
	if id, err := s.SendBackground(set); err == nil { // on an error, the edit waits for the next connection
		if e.sending == nil {
			e.sending = map[engine.RequestID]metadata.Entry{}
		}
		e.sending[id] = metadata.Entry{Key: key, Value: e.values[key]}
	}
}

// Finish takes the end of a request. If that is the refusal of an edit, it returns the key and the refusal.
func (e *Edits) Finish(done engine.Done) (key string, refusal *metadata.Error) {
	edit, ok := e.sending[done.Request]
	delete(e.sending, done.Request)
	refusal, refused := errors.AsType[*metadata.Error](done.Err)
	if !ok || done.Err != nil && !refused || e.values[edit.Key] != edit.Value {
		return "", nil
	}
	delete(e.values, edit.Key)
	e.store.QueueProfileEditRemoval(edit.Key)
	if !refused || refusal.Code == metadata.KeyNotSet {
		return "", nil
	}
	return edit.Key, refusal
}
