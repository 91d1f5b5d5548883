package bouncer

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/panics"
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

// startNetwork connects to a stored network, unless its user is disabled. The caller holds the user's lock.
func (b *Bouncer) startNetwork(settings storage.Network) error {
	if b.IsDisabled(settings.User) {
		return nil
	}
	nw, err := b.load(settings)
	if err == nil {
		b.start(nw)
	}
	return err
}

func (b *Bouncer) start(nw *network.Network) {
	b.Push.Watch(nw)
	nw.Start(b.ctx, b.disk.fault())
	b.networks.add(nw)
	b.Limits.report(nw.User, nw)
}

func (b *Bouncer) load(settings storage.Network) (nw *network.Network, err error) {
	panicked := panics.Catch(func() { nw, err = network.Load(&b.env, settings) })
	return nw, cmp.Or(panicked, err)
}

// replaceFailed puts a halted network, fresh from the store, in place of one that has panicked.
// It does not connect by itself, since the server may well send the same again.
func (b *Bouncer) replaceFailed(failed *network.Network, cause error) {
	defer b.users.lock(failed.User)()
	if b.ctx.Err() != nil || b.networks.find(failed.User, failed.Name) != failed {
		return
	}
	b.stopNetwork(failed, "An internal error stopped this network; the bouncer's log has the details")
	if panics.Is(failed.Halted()) {
		return // it is a replacement itself, and another would fare no better
	}
	settings, err := b.Settings(failed.User, failed.Name)
	var nw *network.Network
	if err == nil {
		nw, err = b.load(settings)
	}
	if err != nil {
		panics.Log(failed.Log, "cannot start a network", err)
		return
	}
	nw.Halt(cause)
	b.start(nw)
}

// stopNetwork ends a network's connection and those of its devices. The caller holds the user's lock.
func (b *Bouncer) stopNetwork(nw *network.Network, reason string) {
	b.networks.remove(nw)
	nw.Stop(reason)
	b.Push.Forget(nw)
}

// runningOrLoaded returns a running network, or else loads one that does not connect.
// Unless the caller holds the user's lock, that network may meanwhile start without seeing what is done to the copy.
func (b *Bouncer) runningOrLoaded(settings storage.Network) (*network.Network, error) {
	if nw := b.networks.find(settings.User, settings.Name); nw != nil && nw.ID == settings.ID {
		return nw, nil
	}
	return b.load(settings)
}
