package bouncer

import (
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

// Forget deletes what f selects of one of h's buffers, with the notices that quote it, and returns how many lines that was.
func (b *Bouncer) Forget(h History, buffer *storage.Buffer, f storage.Filter) (int, error) {
	defer b.users.lock(h.Network.User)()
	defer b.store.Flush()
	nw, err := b.runningOrLoaded(h.Network)
	if err != nil {
		return 0, err
	}
	return nw.Forget(buffer, f)
}

// Imports returns the list of imports that can be undone.
func (b *Bouncer) Imports() storage.Imports { return storage.NewImports(b.store) }

// Restore lets an importer set what a network that it has added keeps besides its settings, such as read markers.
func (b *Bouncer) Restore(user, name string, set func(network.Locked) error) error {
	return b.inNetwork(user, name, set)
}
