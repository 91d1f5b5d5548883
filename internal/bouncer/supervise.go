package bouncer

import (
	"maps"
	"os"
	"slices"
	"sync"

	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

// runningNetworks lists the networks that have been started.
type runningNetworks struct {
	mu sync.Mutex
	// byUser has each user's oldest first. Removal copies the slice, so one that was returned stays valid.
	byUser map[string][]*network.Network
}

func (rn *runningNetworks) add(nw *network.Network) {
	rn.mu.Lock()
	defer rn.mu.Unlock()
	if rn.byUser == nil {
		rn.byUser = map[string][]*network.Network{}
	}
	rn.byUser[nw.User] = append(rn.byUser[nw.User], nw)
}

func (rn *runningNetworks) remove(nw *network.Network) {
	rn.mu.Lock()
	defer rn.mu.Unlock()
	rn.byUser[nw.User] = slices.DeleteFunc(slices.Clone(rn.byUser[nw.User]), func(other *network.Network) bool { return other == nw })
}

func (rn *runningNetworks) of(user string) []*network.Network {
	rn.mu.Lock()
	defer rn.mu.Unlock()
	return rn.byUser[user]
}

// find returns nil if the network is not running.
func (rn *runningNetworks) find(user, name string) *network.Network {
	for _, nw := range rn.of(user) {
		if nw.Name == name {
			return nw
		}
	}
	return nil
}

func (rn *runningNetworks) all() []*network.Network {
	rn.mu.Lock()
	defer rn.mu.Unlock()
	return slices.Concat(slices.Collect(maps.Values(rn.byUser))...)
}

// RunningNetworks returns those of a user, oldest first. The caller must not modify the result.
func (b *Bouncer) RunningNetworks(user string) []*network.Network { return b.networks.of(user) }

// startNetwork connects to a stored network. The caller holds b.admin.
func (b *Bouncer) startNetwork(settings storage.Network) error {
	nw, err := network.Load(&b.env, settings)
	if err == nil {
		nw.Start(b.ctx, b.disk.fault())
		b.networks.add(nw)
	}
	return err
}

// stopNetwork ends a network's connection and those of its devices. The caller holds b.admin.
func (b *Bouncer) stopNetwork(nw *network.Network, reason string) {
	b.networks.remove(nw)
	nw.Stop(reason)
}

// runningOrLoaded returns a running network, or else loads one that does not connect.
// Unless the caller holds b.admin, that network may meanwhile start without seeing what is done to the copy.
func (b *Bouncer) runningOrLoaded(settings storage.Network) (*network.Network, error) {
	if nw := b.networks.find(settings.User, settings.Name); nw != nil && nw.ID == settings.ID {
		return nw, nil
	}
	return network.Load(&b.env, settings)
}

// RemoveUser deletes a user with all their data, and ends their connections.
func (b *Bouncer) RemoveUser(user string) error {
	b.admin.Lock()
	defer b.admin.Unlock()
	const reason = "Your user was removed"
	if err := b.DeleteAccount(user, reason); err != nil {
		return err
	}
	for _, nw := range b.networks.of(user) {
		b.stopNetwork(nw, reason)
		b.devices.NetworkRemoved(user, nw.ID)
	}
	return os.RemoveAll(b.env.CaptureDir(user))
}
