package bouncer

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

// AddNetwork stores a network and connects to it. n.User must be a stored name.
func (b *Bouncer) AddNetwork(n storage.Network, channels []engine.Channel) error {
	n.Name, n.Nick = canonicalName(n.Name), cmp.Or(n.Nick, defaultNick(n.User))
	if _, _, err := b.engineSettings(n, channels); err != nil {
		return err
	}
	stored := make([]storage.Channel, len(channels))
	for i, c := range channels {
		stored[i] = storage.Channel(c)
	}
	b.admin.Lock()
	defer b.admin.Unlock()
	var err error
	if n.ID, err = b.store.AddNetwork(n, stored); errors.Is(err, storage.ErrExists) {
		return fmt.Errorf("%w; to change it, use 'network set'", err)
	} else if err != nil || !b.serving() {
		return err
	}
	return b.startNetwork(n)
}

// UpdateNetwork changes a network's settings and adds channels to it. A running
// network reconnects if its settings differ. change must leave the name alone.
func (b *Bouncer) UpdateNetwork(user, name string, change func(*storage.Network), channels []engine.Channel) error {
	b.admin.Lock()
	defer b.admin.Unlock()
	old, err := b.storedNetwork(user, name)
	if err != nil {
		return err
	}
	var endpoint engine.Endpoint
	var cfg engine.Config
	var updated storage.Network
	err = b.store.UpdateNetwork(old.ID, func(n *storage.Network) error {
		change(n)
		updated = *n
		endpoint, cfg, err = b.engineSettings(*n, channels)
		return err
	})
	if err != nil {
		return err
	}
	if _, err := b.trim(updated); err != nil {
		return err
	}
	n := b.network(user, old.Name)
	if n == nil {
		return b.addChannelsOffline(old, channels)
	}
	n.client.Do(func(core *engine.Core) {
		n.ages, _ = agesOf(updated) // they were checked above
		err = core.Join(channels...)
	})
	if old.Keep, old.KeepMovements = updated.Keep, updated.KeepMovements; err != nil || updated == old {
		return err
	}
	return errors.Join(n.setCapture(updated.Capture), n.client.Reconfigure(endpoint, cfg))
}

// addChannelsOffline has an engine that never connects merge channels with those stored.
func (b *Bouncer) addChannelsOffline(settings storage.Network, channels []engine.Channel) error {
	n, err := b.newNetwork(settings)
	if err == nil {
		n.client.Do(func(core *engine.Core) { err = core.Join(channels...) })
	}
	return err
}

// RemoveNetwork deletes a network with all its data, and ends its connections.
func (b *Bouncer) RemoveNetwork(user, name string) error {
	b.admin.Lock()
	defer b.admin.Unlock()
	stored, err := b.storedNetwork(user, name)
	if err != nil {
		return err
	}
	if n := b.network(user, stored.Name); n != nil {
		b.stopNetwork(n, "The network was removed")
	}
	return errors.Join(b.store.RemoveNetwork(stored.ID), os.RemoveAll(b.CapturePath(user, name)))
}

func (b *Bouncer) storedNetwork(user, name string) (storage.Network, error) {
	networks, err := b.store.Networks(user)
	for _, n := range networks {
		if n.Name == canonicalName(name) {
			return n, nil
		}
	}
	return storage.Network{}, cmp.Or(err, fmt.Errorf("%s has no network %q; see 'network list'", user, name))
}
