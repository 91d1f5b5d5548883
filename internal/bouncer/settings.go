package bouncer

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"example.com/sluice/engine"
	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

// AddNetwork stores a network and connects to it. n.User must be a stored name.
func (b *Bouncer) AddNetwork(n storage.Network, channels []engine.Channel) (storage.NetworkID, error) {
	n.Name, n.Nick = accounts.CanonicalName(n.Name), cmp.Or(n.Nick, network.DefaultNick(n.User))
	if err := network.Validate(n, channels); err != nil {
		return 0, err
	}
	defer b.users.lock(n.User)()
	others, err := b.store.Networks(n.User)
	limits, limitsErr := b.LimitsOf(n.User)
	if err := cmp.Or(err, limitsErr, accounts.CheckRoom("networks", len(others), limits.Networks, accounts.MaxNetworks)); err != nil {
		return 0, err
	}
	if n.ID, err = b.store.AddNetwork(n, channels); errors.Is(err, storage.ErrExists) {
		return 0, fmt.Errorf("%w; to change it, use 'network set'", err)
	} else if err != nil || !b.Serving() {
		return n.ID, err
	}
	return n.ID, b.startNetwork(n)
}

// UpdateNetwork changes a network's settings and adds channels to it. A running
// network reconnects if the settings of its connection differ.
func (b *Bouncer) UpdateNetwork(user, name string, change func(*storage.Network), channels []engine.Channel) error {
	defer b.users.lock(user)()
	return b.updateNetwork(user, name, change, channels)
}

// updateNetwork is [Bouncer.UpdateNetwork] for a caller that holds the user's lock.
func (b *Bouncer) updateNetwork(user, name string, change func(*storage.Network), channels []engine.Channel) error {
	old, err := b.Settings(user, name)
	if err != nil {
		return err
	}
	var updated storage.Network
	// The change is made to what the transaction reads, since a running network saves its nick and modes by itself.
	err = b.store.UpdateNetwork(old.ID, func(n *storage.Network) error {
		old = *n
		change(n)
		n.Name, n.Nick = accounts.CanonicalName(n.Name), cmp.Or(n.Nick, network.DefaultNick(user))
		n.ServerPasswords = network.KeepServerPasswords(*n, old.URLs())
		updated = *n
		return network.Validate(updated, channels)
	})
	if errors.Is(err, storage.ErrExists) {
		return fmt.Errorf("%w; choose another name", err)
	} else if err != nil {
		return err
	}
	nw := b.networks.find(user, old.Name)
	if nw == nil {
		err = b.env.MoveCapture(user, old.Name, updated.Name)
	} else if updated.Name != old.Name {
		b.stopNetwork(nw, "The network was renamed; log in as "+user+"/"+updated.Name)
		err = errors.Join(b.env.MoveCapture(user, old.Name, updated.Name), b.startNetwork(updated))
		old = updated // it has started with the new settings
	}
	nw, loadErr := b.runningOrLoaded(updated)
	if loadErr != nil {
		return cmp.Or(err, loadErr)
	}
	return cmp.Or(err, nw.Apply(old, updated, channels), nw.Trim())
}

// Reconnect makes a new connection to a network at once, and enables it if it was disabled.
func (b *Bouncer) Reconnect(user, name string) error {
	defer b.users.lock(user)()
	settings, err := b.Settings(user, name)
	switch n := b.networks.find(user, settings.Name); {
	case err != nil:
	case b.IsDisabled(user):
		err = fmt.Errorf("the user %s is disabled; see 'user enable'", user)
	case settings.Disabled:
		err = b.updateNetwork(user, name, func(n *storage.Network) { n.Disabled = false }, nil)
	case n != nil:
		err = n.Reconnect()
	case b.Serving():
		err = b.startNetwork(settings)
	}
	return err
}

// Settings returns those of a user's named network, or of their only one if name is empty. Secrets are included.
func (b *Bouncer) Settings(user, name string) (storage.Network, error) {
	networks, err := b.store.Networks(user)
	for _, n := range networks {
		if n.Name == accounts.CanonicalName(name) || name == "" && len(networks) == 1 {
			return n, nil
		}
	}
	if name == "" {
		return storage.Network{}, cmp.Or(err, fmt.Errorf("%s has %d networks; choose one with --network, or see 'network list'", user, len(networks)))
	}
	return storage.Network{}, cmp.Or(err, fmt.Errorf("%s has no network %q; see 'network list'", user, name))
}

// RemoveNetwork deletes a network with all its data, and ends its connections.
func (b *Bouncer) RemoveNetwork(user, name string) error {
	defer b.users.lock(user)()
	stored, err := b.Settings(user, name)
	if err != nil {
		return err
	}
	if n := b.networks.find(user, stored.Name); n != nil {
		b.stopNetwork(n, "The network was removed")
	}
	b.devices.NetworkRemoved(user, stored.ID)
	defer b.Limits.applyToHistory(user)
	return errors.Join(b.store.RemoveNetwork(stored.ID), network.RuleTable(b.store).Delete(user, network.RuleKey(stored.ID)),
		os.RemoveAll(b.CapturePath(user, stored.Name)))
}

// CapturePath returns the file in which a network's traffic is recorded.
func (b *Bouncer) CapturePath(user, name string) string { return b.env.CapturePath(user, name) }
