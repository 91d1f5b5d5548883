package bouncer

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

// maxNetworks bounds the networks of one user.
const maxNetworks = 100

// AddNetwork stores a network and connects to it. n.User must be a stored name.
func (b *Bouncer) AddNetwork(n storage.Network, channels []engine.Channel) (storage.NetworkID, error) {
	n.Name, n.Nick = canonicalName(n.Name), cmp.Or(n.Nick, DefaultNick(n.User))
	if _, _, err := b.engineSettings(n, channels); err != nil {
		return 0, err
	}
	stored := make([]storage.Channel, len(channels))
	for i, c := range channels {
		stored[i] = storage.Channel(c)
	}
	b.admin.Lock()
	defer b.admin.Unlock()
	others, err := b.store.Networks(n.User)
	if err != nil || len(others) >= maxNetworks {
		return 0, cmp.Or(err, fmt.Errorf("a user may have %d networks; remove one first", maxNetworks))
	}
	if n.ID, err = b.store.AddNetwork(n, stored); errors.Is(err, storage.ErrExists) {
		return 0, fmt.Errorf("%w; to change it, use 'network set'", err)
	} else if err != nil || !b.serving() {
		return n.ID, err
	}
	return n.ID, b.startNetwork(n)
}

// UpdateNetwork changes a network's settings and adds channels to it. A running
// network reconnects if the settings of its connection differ.
func (b *Bouncer) UpdateNetwork(user, name string, change func(*storage.Network), channels []engine.Channel) error {
	b.admin.Lock()
	defer b.admin.Unlock()
	old, err := b.storedNetwork(user, name)
	if err != nil {
		return err
	}
	updated := old
	change(&updated)
	updated.Name, updated.Nick = canonicalName(updated.Name), cmp.Or(updated.Nick, DefaultNick(user))
	endpoint, cfg, err := b.engineSettings(updated, channels)
	if err != nil {
		return err
	}
	if other, err := b.storedNetwork(user, updated.Name); err == nil && other.ID != old.ID {
		return fmt.Errorf("network %q %w; choose another name", updated.Name, storage.ErrExists)
	}
	if err := b.store.UpdateNetwork(old.ID, func(n *storage.Network) error { *n = updated; return nil }); err != nil {
		return err
	}
	switch n := b.network(user, old.Name); {
	case n == nil:
		err = b.moveCapture(user, old.Name, updated.Name)
	case updated.Name != old.Name || updated.Disabled != old.Disabled:
		b.stopNetwork(n, "The network's settings changed")
		err = errors.Join(b.moveCapture(user, old.Name, updated.Name), b.startNetwork(updated))
	case !reflect.DeepEqual(connectionOf(updated), connectionOf(old)):
		n.do(func() { n.maskOnConnect(updated) })
		err = errors.Join(n.setCapture(updated), n.client.Reconfigure(endpoint, cfg))
	case updated.UserModes != old.UserModes:
		n.do(func() { err = n.core.Configure(cfg) })
	}
	return cmp.Or(err, b.trim(updated), b.within(updated, func(n *network) error {
		n.settings = updated
		n.ages, _ = agesOf(updated) // they were checked above
		n.updateAway()
		n.publishState()
		return n.core.Join(channels...)
	}))
}

// connectionOf leaves out the settings that apply without a new connection.
func connectionOf(n storage.Network) storage.Network {
	n.Keep, n.KeepMovements, n.UserModes, n.NoAutoAway = "", "", "", false
	return n
}

// maskOnConnect keeps the secrets of the on-connect lines out of history.
func (n *network) maskOnConnect(settings storage.Network) {
	n.masker.SetOnConnect(onConnectCommands(settings), engine.NickPlaceholder)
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
	b.accountOf(user).publish(stored.ID, nil)
	return errors.Join(b.store.RemoveNetwork(stored.ID), os.RemoveAll(b.CapturePath(user, stored.Name)))
}

// storedNetwork returns the named network, or the only one if name is empty.
func (b *Bouncer) storedNetwork(user, name string) (storage.Network, error) {
	networks, err := b.store.Networks(user)
	for _, n := range networks {
		if n.Name == canonicalName(name) || name == "" && len(networks) == 1 {
			return n, nil
		}
	}
	if name == "" {
		return storage.Network{}, cmp.Or(err, fmt.Errorf("%s has %d networks; choose one with --network, or see 'network list'", user, len(networks)))
	}
	return storage.Network{}, cmp.Or(err, fmt.Errorf("%s has no network %q; see 'network list'", user, name))
}
