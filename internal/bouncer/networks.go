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

// Networks adds, changes and removes the users' networks. A change holds at once on one that is running.
type Networks struct {
	supervisor *supervisor
	store      *storage.Store
	accounts   *accounts.Registry
	limits     *Limits
}

// Add stores a network and connects to it. n.User must be a stored name.
func (ns Networks) Add(n storage.Network, channels []engine.Channel) (storage.NetworkID, error) {
	n.Name, n.Nick = accounts.CanonicalName(n.Name), cmp.Or(n.Nick, network.DefaultNick(n.User))
	if err := network.Validate(n, channels); err != nil {
		return 0, err
	}
	defer ns.supervisor.users.lock(n.User)()
	others, err := ns.store.Networks(n.User)
	limits, limitsErr := ns.accounts.LimitsOf(n.User)
	if err := cmp.Or(err, limitsErr, accounts.CheckRoom("networks", len(others), limits.Networks, accounts.MaxNetworks)); err != nil {
		return 0, err
	}
	if n.ID, err = ns.store.AddNetwork(n, channels); errors.Is(err, storage.ErrExists) {
		return 0, fmt.Errorf("%w; to change it, use 'network set'", err)
	} else if err != nil || !ns.supervisor.serving() {
		return n.ID, err
	}
	return n.ID, ns.supervisor.startNetwork(n)
}

// Update changes a network's settings and adds channels to it. A running
// network reconnects if the settings of its connection differ.
func (ns Networks) Update(user, name string, change func(*storage.Network), channels []engine.Channel) error {
	defer ns.supervisor.users.lock(user)()
	return ns.update(user, name, change, channels)
}

// update is [Networks.Update] for a caller that holds the user's lock.
func (ns Networks) update(user, name string, change func(*storage.Network), channels []engine.Channel) error {
	old, err := ns.Settings(user, name)
	if err != nil {
		return err
	}
	var updated storage.Network
	// The change is made to what the transaction reads, since a running network saves its nick and modes by itself.
	err = ns.store.UpdateNetwork(old.ID, func(n *storage.Network) error {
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
	nw := ns.supervisor.running.find(user, old.Name)
	if nw == nil {
		err = ns.supervisor.env.MoveCapture(user, old.Name, updated.Name)
	} else if updated.Name != old.Name {
		ns.supervisor.stopNetwork(nw, "The network was renamed; log in as "+user+"/"+updated.Name)
		err = errors.Join(ns.supervisor.env.MoveCapture(user, old.Name, updated.Name), ns.supervisor.startNetwork(updated))
		old = updated // it has started with the new settings
	}
	nw, loadErr := ns.supervisor.runningOrLoaded(updated)
	if loadErr != nil {
		return cmp.Or(err, loadErr)
	}
	return cmp.Or(err, nw.Apply(old, updated, channels), nw.Trim())
}

// Reconnect makes a new connection to a network at once, and enables it if it was disabled.
func (ns Networks) Reconnect(user, name string) error {
	defer ns.supervisor.users.lock(user)()
	settings, err := ns.Settings(user, name)
	switch n := ns.supervisor.running.find(user, settings.Name); {
	case err != nil:
	case ns.accounts.IsDisabled(user):
		err = fmt.Errorf("the user %s is disabled; see 'user enable'", user)
	case settings.Disabled:
		err = ns.update(user, name, func(n *storage.Network) { n.Disabled = false }, nil)
	case n != nil:
		err = n.Reconnect()
	case ns.supervisor.serving():
		err = ns.supervisor.startNetwork(settings)
	}
	return err
}

// Settings returns those of a user's named network, or of their only one if name is empty. Secrets are included.
func (ns Networks) Settings(user, name string) (storage.Network, error) {
	return settingsOf(ns.store, user, name)
}

func settingsOf(store *storage.Store, user, name string) (storage.Network, error) {
	networks, err := store.Networks(user)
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

// Remove deletes a network with all its data, and ends its connections.
func (ns Networks) Remove(user, name string) error {
	defer ns.supervisor.users.lock(user)()
	stored, err := ns.Settings(user, name)
	if err != nil {
		return err
	}
	if n := ns.supervisor.running.find(user, stored.Name); n != nil {
		ns.supervisor.stopNetwork(n, "The network was removed")
	}
	ns.supervisor.devices.NetworkRemoved(user, stored.ID)
	defer ns.limits.applyToHistory(user)
	return errors.Join(ns.store.RemoveNetwork(stored.ID), network.RuleTable(ns.store).Delete(user, network.RuleKey(stored.ID)),
		os.RemoveAll(ns.CapturePath(user, stored.Name)))
}

// CapturePath returns the file in which a network's traffic is recorded.
func (ns Networks) CapturePath(user, name string) string {
	return ns.supervisor.env.CapturePath(user, name)
}

// Statuses returns the status of a user's networks, or of everyone's if user is empty.
func (ns Networks) Statuses(user string) ([]network.Status, error) {
	stored, err := ns.store.Networks(user)
	statuses := make([]network.Status, 0, len(stored))
	for _, settings := range stored {
		switch nw, err := ns.supervisor.runningOrLoaded(settings); {
		case errors.Is(err, storage.ErrNotFound): // it was removed meanwhile
		case err != nil:
			statuses = append(statuses, network.Status{
				User: settings.User, Network: settings.Name, URL: settings.URL, URLs: settings.URLs(), Nick: settings.Nick,
				State: "stopped", Error: err.Error(), Devices: []string{},
			})
		default:
			nw.Do(func(n network.Locked) { statuses = append(statuses, n.Status()) })
			if ns.supervisor.running.find(nw.User, nw.Name) != nw && ns.accounts.IsDisabled(nw.User) {
				status := &statuses[len(statuses)-1]
				status.State, status.Error = "stopped", "its user is disabled"
			}
		}
	}
	return statuses, err
}

// Any reports whether any user has a network.
func (ns Networks) Any() (bool, error) {
	stored, err := ns.store.Networks("")
	return len(stored) > 0, err
}

// Running returns those of a user that are running, oldest first. The caller must not modify the result.
func (ns Networks) Running(user string) []*network.Network { return ns.supervisor.running.of(user) }

// Named returns a handle on a user's named network, or on their only one if name is empty.
func (ns Networks) Named(user, name string) Handle { return Handle{ns.supervisor, user, name} }
