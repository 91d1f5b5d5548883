package bouncer

import (
	"maps"
	"slices"
	"sync"

	"example.com/sluice/internal/network"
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
