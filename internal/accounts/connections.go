package accounts

import (
	"slices"
	"sync"
	"time"

	"example.com/sluice/storage"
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

// A Client is a connection that has registered.
type Client interface {
	Connection
	// Tell shows a line of text. It must not block, and is called only if the client has no network.
	Tell(text string)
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
	// client is nil until then.
	client Client
	// removed is set once its device has been removed, or its user no longer has that name.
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

// attach refuses c if it would be a device beyond the limit.
func (cs *connections) attach(user string, c Client, a Attachment, limit storage.Limit) error {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if err := checkDevices(attachmentsOf(cs.byUser[user]), a, limit); err != nil {
		return err
	}
	for _, l := range cs.byUser[user] {
		if l.Connection == c {
			l.Attachment, l.client = a, c
		}
	}
	return nil
}

func (cs *connections) attachments(user string) []Attachment {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return attachmentsOf(cs.byUser[user])
}

func attachmentsOf(list []*loggedIn) (all []Attachment) {
	for _, l := range list {
		if l.isAttached() {
			all = append(all, l.Attachment)
		}
	}
	return all
}

func (l *loggedIn) isAttached() bool { return l.client != nil && !l.removed }

// remove returns what c was attached as. That is zero if it never registered, or if its device was removed.
func (cs *connections) remove(user string, c Connection) (was Attachment) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.byUser[user] = slices.DeleteFunc(cs.byUser[user], func(l *loggedIn) bool {
		if l.Connection == c && l.isAttached() {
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

// disown ends the connections of a user who no longer has that name, so that none counts as the next one's.
func (cs *connections) disown(user, reason string) {
	cs.each(user, func(l *loggedIn) {
		l.removed = true
		l.Close(reason)
	})
}
