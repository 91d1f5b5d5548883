package tui

import (
	"errors"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

const (
	pinnedKey = "soju.im/pinned"
	mutedKey  = "soju.im/muted"
)

// toggle changes a preference. Without a bouncer to keep it, it lasts until the client ends.
func (b *buffer) toggle(on *bool, key string) error {
	if b.name == "" {
		return errors.New("that is for a channel or a conversation")
	}
	*on = !*on
	value := "0"
	if *on {
		value = "1"
	}
	if n := b.network; n.bouncer {
		n.query(wire.New("METADATA", b.name, "SET", key, value), func(_ []engine.Message, err error) { b.report(err) })
	}
	return nil
}

// fetchPreferences asks after a person, of whom the bouncer's notifications may have come too early.
func (b *buffer) fetchPreferences() {
	if n := b.network; n.bouncer {
		n.query(wire.New("METADATA", b.name, "GET", pinnedKey, mutedKey), func(replies []engine.Message, _ error) {
			n.notePreferences(b.name, updatesIn(replies))
		})
	}
}

func (n *network) notePreferences(target string, updates []metadata.Update) {
	b := n.find(target)
	if b == nil || !n.bouncer {
		return
	}
	for _, u := range updates {
		switch u.Key {
		case pinnedKey:
			b.pinned = u.Value == "1"
		case mutedKey:
			b.muted = u.Value == "1"
		}
	}
}
