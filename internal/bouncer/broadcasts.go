package bouncer

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

const broadcastsTable = "broadcasts"

// maxBroadcast is the most bytes in one. With its heading, that fits in one message from the bot.
const maxBroadcast = 300

// A Broadcast is what an administrator has said to all users.
type Broadcast struct {
	Time time.Time `json:"time"`
	Text string    `json:"text"`
}

// headline returns it as a device is told it, perhaps much later.
func (m Broadcast) headline() string {
	return fmt.Sprintf("From the administrator, %s: %s", m.Time.Format("2006-01-02 15:04 MST"), m.Text)
}

// Broadcasts tells each user once what is said to all. A broadcast waits in the user's table
// until they have a device to tell, since only then is it known which network they will look at.
type Broadcasts struct {
	running  *runningNetworks
	store    *storage.Store
	accounts *accounts.Registry
	log      *slog.Logger
	table    storage.UserTable[Broadcast]
	// mu makes one step of telling a broadcast and deleting it. It is taken before a network's lock.
	mu sync.Mutex
}

// Send broadcasts one line of text. It returns how many users there are, and how many of them have been told already.
func (bs *Broadcasts) Send(text string) (users, told int, err error) {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return 0, 0, errors.New("there is no text to broadcast")
	case len(text) > maxBroadcast:
		return 0, 0, fmt.Errorf("a broadcast may have %d bytes, and this has %d", maxBroadcast, len(text))
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return 0, 0, errors.New("a broadcast is one line of plain text")
	}
	all, err := bs.accounts.Users()
	if err != nil {
		return 0, 0, err
	}
	names := make([]string, len(all))
	for i, u := range all {
		names[i] = u.Name
	}
	bs.mu.Lock()
	defer bs.mu.Unlock()
	m := Broadcast{time.Now().UTC(), text}
	key := fmt.Sprintf("%020d", m.Time.UnixNano())
	if err := bs.table.UpdateEach(names, func(_ string, rows map[string]Broadcast) { rows[key] = m }); err != nil {
		return 0, 0, err
	}
	told, err = bs.deliver(names)
	bs.log.Info("sent a broadcast", "users", len(names), "told", told)
	return len(names), told, err
}

// Waiting returns the broadcasts that a user has not been told, oldest first.
func (bs *Broadcasts) Waiting(user string) (waiting []Broadcast, err error) {
	rows, err := bs.table.All(user)
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		waiting = append(waiting, rows[key])
	}
	return waiting, err
}

// Dismiss deletes the broadcasts up to a time, which the user has read elsewhere.
func (bs *Broadcasts) Dismiss(user string, through time.Time) error {
	return bs.table.Update(user, func(rows map[string]Broadcast) error {
		maps.DeleteFunc(rows, func(_ string, m Broadcast) bool { return !m.Time.After(through) })
		return nil
	})
}

// deliverTo tells a user what waits for them.
func (bs *Broadcasts) deliverTo(user string) error {
	if waiting, err := bs.Waiting(user); len(waiting) == 0 {
		return err
	}
	bs.mu.Lock()
	defer bs.mu.Unlock()
	_, err := bs.deliver([]string{user})
	return err
}

// deliver tells those of users who are connected all that waits for them, and counts them. The caller holds bs.mu.
func (bs *Broadcasts) deliver(users []string) (count int, err error) {
	var told []string
	for _, user := range users {
		waiting, readErr := bs.Waiting(user)
		if err = errors.Join(err, readErr); len(waiting) > 0 && bs.tell(user, waiting) {
			told = append(told, user)
		}
	}
	if len(told) == 0 {
		return 0, err
	}
	bs.store.Flush()
	return len(told), errors.Join(err, bs.table.UpdateEach(told, func(_ string, rows map[string]Broadcast) { clear(rows) }))
}

// tell posts a notice on the first of a user's networks that has a device, and reports whether there was one.
// Only a user with no network is told on a connection that has none, since many clients do not show that connection.
func (bs *Broadcasts) tell(user string, waiting []Broadcast) (told bool) {
	networks := bs.running.of(user)
	if len(networks) == 0 {
		for _, m := range waiting {
			told = bs.accounts.Tell(user, m.headline()) || told
		}
	}
	for _, nw := range networks {
		nw.Do(func(n network.Locked) {
			if told || len(n.Receivers.Statuses()) == 0 {
				return
			}
			for _, m := range waiting {
				n.Notices.PostBroadcast(n, m.Time, m.headline())
			}
			told = true
		})
	}
	return told
}
