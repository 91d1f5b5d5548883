package accounts

import (
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/sluice/storage"
)

// lastLoginKey is that of the one row in a user's table of logins.
const lastLoginKey = "last"

// LastLogins keeps when each user last logged in.
type LastLogins struct {
	table storage.UserTable[time.Time]

	mu sync.Mutex
	// unsaved holds the latest times by user, so that a login does not wait for the disk.
	unsaved map[string]time.Time
}

// Note records that a user has just logged in.
func (ll *LastLogins) Note(user string) {
	ll.mu.Lock()
	defer ll.mu.Unlock()
	ll.unsaved[user] = time.Now().UTC()
}

// Of returns when a user last logged in, or zero if they never have.
func (ll *LastLogins) Of(user string) (time.Time, error) {
	ll.mu.Lock()
	at, found := ll.unsaved[user]
	ll.mu.Unlock()
	if found {
		return at, nil
	}
	at, _, err := ll.table.Get(user, lastLoginKey)
	return at, err
}

// Save stores the times that have been noted.
func (ll *LastLogins) Save() error {
	ll.mu.Lock()
	saving := maps.Clone(ll.unsaved)
	ll.mu.Unlock()
	if len(saving) == 0 {
		return nil
	}
	err := ll.table.UpdateEach(slices.Collect(maps.Keys(saving)), func(user string, rows map[string]time.Time) { rows[lastLoginKey] = saving[user] })
	ll.mu.Lock()
	defer ll.mu.Unlock()
	maps.DeleteFunc(ll.unsaved, func(user string, at time.Time) bool { return err == nil && at.Equal(saving[user]) })
	return err
}

func (ll *LastLogins) forget(user string) {
	ll.mu.Lock()
	defer ll.mu.Unlock()
	delete(ll.unsaved, user)
}
