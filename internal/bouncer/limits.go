package bouncer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/upload"
	"example.com/sluice/storage"
)

// Limits changes what users may have. A change holds at once, and deletes and disconnects nothing.
type Limits struct {
	running  *runningNetworks
	store    *storage.Store
	accounts *accounts.Registry
	uploads  *upload.Host
	log      *slog.Logger
	sizes    storage.HistorySizes
	// measuring is held while networks are told the size of their history.
	measuring sync.Mutex
}

// Of returns the limits that apply to a user. Each is either positive or [storage.Unlimited].
func (ls *Limits) Of(u storage.User) storage.Limits {
	defaults := ls.accounts.DefaultLimits()
	defaults.Uploads = storage.Limit(ls.uploads.Limits().Quota)
	none := storage.Unlimited
	return u.Limits.Or(defaults).Or(storage.Limits{Networks: none, Devices: none, History: none, Uploads: none})
}

// Set changes a user's own limits.
func (ls *Limits) Set(user string, change func(*storage.Limits)) error {
	err := ls.store.UpdateUser(user, func(u *storage.User) { change(&u.Limits) })
	if err == nil {
		ls.applyToHistory(user)
	}
	return err
}

// SetDefaults changes the limits of users who have none of their own. They apply even if they cannot be saved.
func (ls *Limits) SetDefaults(limits storage.Limits) error {
	old := ls.accounts.DefaultLimits()
	err := ls.accounts.SetDefaultLimits(limits)
	if limits.History != old.History {
		for user := range ls.usersOf(func(*network.Network) bool { return true }) {
			ls.applyToHistory(user)
		}
	}
	return err
}

// HistorySize returns the bytes that count towards a user's limit on history.
func (ls *Limits) HistorySize(user string) (int64, error) { return ls.sizes.Of(user) }

// CheckHistory returns an error if nothing may be imported into a user's history.
func (ls *Limits) CheckHistory(user string) error {
	limits, err := ls.accounts.LimitsOf(user)
	if err != nil || limits.History <= 0 {
		return err
	}
	full, err := ls.sizes.Reached(user, limits.History)
	if full {
		return fmt.Errorf("the history of %s has reached its limit of %s; raise it with 'user set' and import again, which adds only what is missing",
			user, upload.FormatSize(int64(limits.History)))
	}
	return err
}

// usersOf returns the owners of the running networks that match.
func (ls *Limits) usersOf(matches func(*network.Network) bool) map[string]bool {
	users := map[string]bool{}
	for _, nw := range ls.running.all() {
		if matches(nw) {
			users[nw.User] = true
		}
	}
	return users
}

// watchHistory compares each history that has changed with its limit, until ctx is done.
// That follows a checkpoint, so relaying a message never has to measure anything.
func (ls *Limits) watchHistory(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-ls.sizes.Changed():
			changed := ls.sizes.TakeChanged()
			for user := range ls.usersOf(func(nw *network.Network) bool { return changed[nw.ID] }) {
				if limits, _ := ls.accounts.LimitsOf(user); limits.History > 0 { // one who cannot be read has none
					ls.applyToHistory(user)
				}
			}
		}
	}
}

// applyToHistory tells a user's running networks how full the history is.
func (ls *Limits) applyToHistory(user string) { ls.report(user, ls.running.of(user)...) }

func (ls *Limits) report(user string, networks ...*network.Network) {
	// An older measurement must not overtake a newer one.
	ls.measuring.Lock()
	defer ls.measuring.Unlock()
	var size int64
	limits, err := ls.accounts.LimitsOf(user)
	if err == nil && limits.History > 0 {
		size, err = ls.sizes.Of(user)
	}
	if err != nil {
		if !errors.Is(err, storage.ErrNotFound) {
			ls.log.Error("cannot measure a history", "user", user, "err", err)
		}
		return
	}
	for _, nw := range networks {
		nw.Guard(func() { nw.Do(func(n network.Locked) { n.Quota.SetSize(n, size, limits.History) }) })
	}
}
