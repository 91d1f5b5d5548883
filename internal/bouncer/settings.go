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
	b.admin.Lock()
	defer b.admin.Unlock()
	others, err := b.store.Networks(n.User)
	if err != nil || len(others) >= maxNetworks {
		return 0, cmp.Or(err, fmt.Errorf("a user may have %d networks; remove one first", maxNetworks))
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
	b.admin.Lock()
	defer b.admin.Unlock()
	return b.updateNetwork(user, name, change, channels)
}

// updateNetwork is [Bouncer.UpdateNetwork] for a caller that holds b.admin.
func (b *Bouncer) updateNetwork(user, name string, change func(*storage.Network), channels []engine.Channel) error {
	old, err := b.storedNetwork(user, name)
	if err != nil {
		return err
	}
	var updated storage.Network
	var endpoint engine.Endpoint
	var cfg engine.Config
	// The change is made to what the transaction reads, since a running network saves its nick and modes by itself.
	err = b.store.UpdateNetwork(old.ID, func(n *storage.Network) (err error) {
		old = *n
		change(n)
		n.Name, n.Nick = canonicalName(n.Name), cmp.Or(n.Nick, DefaultNick(user))
		n.ServerPasswords = keepServerPasswords(*n, old.URLs())
		updated = *n
		endpoint, cfg, err = b.engineSettings(updated, channels)
		return err
	})
	if errors.Is(err, storage.ErrExists) {
		return fmt.Errorf("%w; choose another name", err)
	} else if err != nil {
		return err
	}
	switch n := b.network(user, old.Name); {
	case n == nil:
		err = b.moveCapture(user, old.Name, updated.Name)
	case updated.Name != old.Name:
		b.stopNetwork(n, "The network was renamed; log in as "+user+"/"+updated.Name)
		err = errors.Join(b.moveCapture(user, old.Name, updated.Name), b.startNetwork(updated))
	default:
		err = n.reconfigure(old, updated, endpoint, cfg)
	}
	return cmp.Or(err, b.trim(updated), b.within(updated, func(n *network) error {
		n.settings = updated
		n.ages, _ = agesOf(updated) // they were checked above
		n.updateAway()
		n.publishState()
		return n.core.Join(channels...)
	}))
}

// reconfigure takes a running network from its old settings to the updated ones. Its devices stay attached.
func (n *network) reconfigure(old, updated storage.Network, endpoint engine.Endpoint, cfg engine.Config) (err error) {
	if updated.Disabled && !old.Disabled {
		n.client.Disconnect()
		n.do(func() {
			n.fault = ""
			n.dropConditions()
		})
	}
	switch {
	case !reflect.DeepEqual(connectionOf(updated), connectionOf(old)):
		n.do(func() { n.maskOnConnect(updated) })
		err = errors.Join(n.setCapture(updated), n.client.Reconfigure(endpoint, cfg))
	case updated.UserModes != old.UserModes:
		n.do(func() { err = n.core.Configure(cfg) })
	}
	if old.Disabled && !updated.Disabled {
		n.client.Reconnect()
	}
	return err
}

// Reconnect makes a new connection to a network at once, and enables it if it was disabled.
func (b *Bouncer) Reconnect(user, name string) error {
	b.admin.Lock()
	defer b.admin.Unlock()
	settings, err := b.storedNetwork(user, name)
	switch n := b.network(user, settings.Name); {
	case err != nil:
	case settings.Disabled:
		err = b.updateNetwork(user, name, func(n *storage.Network) { n.Disabled = false }, nil)
	case n != nil:
		n.client.Reconnect()
	}
	return err
}

// Settings returns those of a network, secrets included.
func (b *Bouncer) Settings(user, name string) (storage.Network, error) {
	return b.storedNetwork(user, name)
}

// connectionOf leaves out the settings that apply without a new connection.
func connectionOf(n storage.Network) storage.Network {
	n.Keep, n.KeepMembership, n.UserModes, n.NoAutoAway, n.Disabled = "", "", "", false, false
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
