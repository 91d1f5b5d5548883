package storage

import (
	"slices"
	"sync"
)

// An ownerIndex lists each user's networks, so that a login need not read every
// network. It may list networks that have been removed, or whose user was renamed. The zero value is empty.
type ownerIndex struct {
	mu       sync.Mutex
	networks map[string][]NetworkID
}

func (o *ownerIndex) add(user string, id NetworkID) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.networks == nil {
		o.networks = map[string][]NetworkID{}
	}
	if !slices.Contains(o.networks[user], id) {
		o.networks[user] = append(o.networks[user], id)
	}
}

func (o *ownerIndex) networksOf(user string) []NetworkID {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.networks[user]
}
