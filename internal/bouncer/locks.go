package bouncer

import (
	"slices"
	"sync"
)

// userLocks make one step of a change to a user's stored networks and the matching change to
// those that run. Such a step may wait for a server to hang up, so each user has their own.
type userLocks struct {
	// all is held exclusively while the bouncer starts, and while it begins to close.
	all    sync.RWMutex
	byUser sync.Map // of *sync.Mutex
}

// lock takes the locks of several users in the order of their names.
func (ls *userLocks) lock(users ...string) (unlock func()) {
	var held []*sync.Mutex
	for _, user := range slices.Compact(slices.Sorted(slices.Values(users))) {
		entry, _ := ls.byUser.LoadOrStore(user, new(sync.Mutex))
		mu := entry.(*sync.Mutex)
		mu.Lock()
		held = append(held, mu)
	}
	ls.all.RLock()
	return func() {
		ls.all.RUnlock()
		for _, mu := range held {
			mu.Unlock()
		}
	}
}
