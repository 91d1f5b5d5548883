package accounts

import (
	"slices"
	"sync"
	"time"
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

// An Attachment describes a connection that has registered.
type Attachment struct {
	Device, Network string
	// Address is the host that it comes from, or "local".
	Address string
	Since   time.Time
}

// A loggedIn is a connection that has logged in. Its Since is zero until it has registered.
type loggedIn struct {
	Connection
	Attachment
	// removed is set once its device has been removed.
	removed bool
}

// connections lists what is logged in as each user.
type connections struct {
	scarce func() bool
	mu     sync.Mutex
	byUser map[string][]*loggedIn
}

func (cs *connections) add(id Identity, c Connection) bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if count := len(cs.byUser[id.User]); count >= maxConnections || count >= fairConnections && cs.scarce() {
		return false
	}
	if cs.byUser == nil {
		cs.byUser = map[string][]*loggedIn{}
	}
	cs.byUser[id.User] = append(cs.byUser[id.User], &loggedIn{Connection: c, Attachment: Attachment{Device: id.Device}})
	return true
}

func (cs *connections) each(user string, f func(*loggedIn)) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, l := range cs.byUser[user] {
		f(l)
	}
}

func (cs *connections) attach(user string, c Connection, a Attachment) {
	cs.each(user, func(l *loggedIn) {
		if l.Connection == c {
			l.Attachment = a
		}
	})
}

func (cs *connections) attachments(user string) (all []Attachment) {
	cs.each(user, func(l *loggedIn) {
		if !l.Since.IsZero() && !l.removed {
			all = append(all, l.Attachment)
		}
	})
	return all
}

// remove returns what c was attached as. That is zero if it never registered, or if its device was removed.
func (cs *connections) remove(user string, c Connection) (was Attachment) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.byUser[user] = slices.DeleteFunc(cs.byUser[user], func(l *loggedIn) bool {
		if l.Connection == c && !l.Since.IsZero() && !l.removed {
			was = l.Attachment
		}
		return l.Connection == c
	})
	if len(cs.byUser[user]) == 0 {
		delete(cs.byUser, user)
	}
	return was
}

func (cs *connections) closeAll(user, reason string) {
	cs.each(user, func(l *loggedIn) { l.Close(reason) })
}

func (cs *connections) closeDevice(user, device, reason string) {
	cs.each(user, func(l *loggedIn) {
		if l.Device == device {
			l.removed = true
			l.Close(reason)
		}
	})
}
