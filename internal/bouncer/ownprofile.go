package bouncer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// maxOwnValue is what fits in a line, and Ergo's limit.
const maxOwnValue = 320

// EditProfile sets keys of the user's own profile, now or when the network next
// connects. An empty value deletes its key. It returns the profile as it will then be.
func (b *Bouncer) EditProfile(user, name string, edits map[string]string) (profile map[string]string, err error) {
	for key, value := range edits {
		if len(value) > maxOwnValue || !utf8.ValidString(value) || strings.ContainsAny(value, "\r\n\x00") {
			return nil, fmt.Errorf("%s must be one line of up to %d bytes of UTF-8", key, maxOwnValue)
		}
	}
	err = b.inNetwork(user, name, func(n *network) error {
		if n.core.Ready() && n.core.Profiles().Dialect() == metadata.None {
			return fmt.Errorf("%s has no metadata, so there are no profiles on it", n.name)
		}
		held := n.core.Profiles().Of(n.core.State().Self())
		if !n.core.Ready() {
			held, _, _ = n.core.Profiles().Ask(0, metadata.Own) // there may be none saved
		}
		for key, value := range edits {
			n.edits[key] = value
			b.store.QueueProfileEdit(n.id, key, value)
			n.sendEdit(key)
		}
		profile = map[string]string{}
		for _, entry := range held {
			profile[entry.Key] = entry.Value
		}
		maps.Copy(profile, n.edits)
		return nil
	})
	return profile, err
}

func (n *network) sendEdits() {
	for _, key := range slices.Sorted(maps.Keys(n.edits)) {
		n.sendEdit(key)
	}
}

func (n *network) sendEdit(key string) {
	set := wire.New("METADATA", "*", "SET", key)
	if n.edits[key] != "" {
		set.Params = append(set.Params, n.edits[key])
	}
	if id, err := n.core.SendBackground(set); err == nil { // else it waits for the next connection
		if n.editing == nil {
			n.editing = map[engine.RequestID]metadata.Entry{}
		}
		n.editing[id] = metadata.Entry{Key: key, Value: n.edits[key]}
	}
}

func (n *network) finishEdit(e engine.Done) {
	edit, ok := n.editing[e.Request]
	delete(n.editing, e.Request)
	refusal, refused := errors.AsType[*metadata.Error](e.Err)
	if !ok || e.Err != nil && !refused || n.edits[edit.Key] != edit.Value {
		return
	}
	if refused && refusal.Code != metadata.KeyNotSet {
		n.tell("", fmt.Sprintf("%s refused your %s: %s", n.name, edit.Key, refusal.Text))
	}
	delete(n.edits, edit.Key)
	n.bouncer.store.QueueProfileEditRemoval(n.id, edit.Key)
}
