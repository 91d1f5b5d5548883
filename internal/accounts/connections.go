package accounts

import (
	"slices"
	"sync"
)

// maxConnections bounds the connections of one user, and fairConnections does while file descriptors are scarce.
const (
	maxConnections  = 512
	fairConnections = 8
)

// A Connection is what is logged in as a user, and must end when their credentials change.
type Connection interface {
	// Close must not block.
	Close(reason string)
}

// connections lists what is logged in as each user.
type connections struct {
	scarce func() bool
	mu     sync.Mutex
	byUser map[string][]Connection
}

func (cs *connections) add(user string, c Connection) bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if count := len(cs.byUser[user]); count >= maxConnections || count >= fairConnections && cs.scarce() {
		return false
	}
	if cs.byUser == nil {
		cs.byUser = map[string][]Connection{}
	}
	cs.byUser[user] = append(cs.byUser[user], c)
	return true
}

func (cs *connections) remove(user string, c Connection) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if rest := slices.DeleteFunc(cs.byUser[user], func(other Connection) bool { return other == c }); len(rest) > 0 {
		cs.byUser[user] = rest
	} else {
		delete(cs.byUser, user)
	}
}

func (cs *connections) closeAll(user, reason string) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, c := range cs.byUser[user] {
		c.Close(reason)
	}
}
