package bouncer

import "sync"

// userLocks make one step of a change to a user's stored networks and the matching change to
// those that run. Such a step may wait for a server to hang up, so each user has their own.
type userLocks struct {
	// all is held exclusively while the bouncer starts, and while it begins to close.
	all    sync.RWMutex
	byUser sync.Map // of *sync.Mutex
}

func (ls *userLocks) lock(user string) (unlock func()) {
	entry, _ := ls.byUser.LoadOrStore(user, new(sync.Mutex))
	mu := entry.(*sync.Mutex)
	mu.Lock()
	ls.all.RLock()
	return func() {
		ls.all.RUnlock()
		mu.Unlock()
	}
}
