// Package accounts keeps the bouncer's users: their names, passwords and
// certificates, their logins, and the limits on those who try to log in.
//
// Everything here is safe for concurrent use, and takes no network's lock.
package accounts

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/sluice/storage"
)

// A Registry adds, changes and authenticates the users in a store.
type Registry struct {
	Devices    Devices
	OpenID     OpenIDLogins
	LastLogins LastLogins
	Recent     RecentLogins

	store         *storage.Store
	limiter       loginLimiter
	failedLogins  atomic.Int64
	authCommand   atomic.Pointer[AuthCommand]
	defaultLimits atomic.Pointer[storage.Limits]
	connections   connections
	// admins lets one change at a time take an administrator away.
	admins sync.Mutex
}

// NewRegistry returns the registry of the users in store. While scarce
// reports that file descriptors are running out, each user is allowed only a few connections.
func NewRegistry(store *storage.Store, scarce func() bool) *Registry {
	reg := &Registry{store: store, connections: connections{scarce: scarce}}
	reg.Devices.table, reg.Devices.connections = storage.NewUserTable[storedDevice](store, "devices"), &reg.connections
	reg.Devices.limitsOf = reg.LimitsOf
	reg.LastLogins.table, reg.LastLogins.unsaved = storage.NewUserTable[time.Time](store, "logins"), map[string]time.Time{}
	reg.defaultLimits.Store(new(store.DefaultLimits()))
	reg.OpenID.reg = reg
	return reg
}

// AddUser makes a user.
func (reg *Registry) AddUser(name, password string, admin bool) error {
	hash, err := HashPassword(password)
	if err != nil {
		return err
	}
	return reg.AddHashedUser(name, hash, admin)
}

// AddHashedUser makes a user with a result of [ForeignHash] for a password.
func (reg *Registry) AddHashedUser(name, hash string, admin bool) error {
	return reg.AddStoredUser(storage.User{Name: name, PasswordHash: hash, Admin: admin})
}

// AddStoredUser makes a user with the fields of u, other than its PasswordID.
func (reg *Registry) AddStoredUser(u storage.User) error {
	u.Name, u.PasswordID = CanonicalName(u.Name), rand.Text()
	if err := CheckName("user", u.Name); err != nil {
		return err
	}
	err := reg.store.AddUser(u)
	if errors.Is(err, storage.ErrExists) {
		return fmt.Errorf("%w; to change the password, use 'user passwd'", err)
	}
	reg.forgetUnsaved(u.Name)
	return err
}

// SaveActivity stores when users last logged in, and when their devices were last seen.
func (reg *Registry) SaveActivity() error {
	return errors.Join(reg.Devices.Save(), reg.LastLogins.Save())
}

// forgetUnsaved keeps a user from inheriting the activity of an earlier one of that name.
func (reg *Registry) forgetUnsaved(name string) {
	reg.Devices.forgetSightings(name)
	reg.LastLogins.forget(name)
}

// User returns the user of a stored name.
func (reg *Registry) User(name string) (storage.User, error) { return reg.store.User(name) }

// Users returns every user, sorted by name.
func (reg *Registry) Users() ([]storage.User, error) { return reg.store.Users() }

// ResolveUser returns the stored name of a user. An empty name stands for the only user.
func (reg *Registry) ResolveUser(name string) (string, error) {
	if name != "" {
		u, err := reg.store.User(CanonicalName(name))
		if errors.Is(err, storage.ErrNotFound) {
			err = fmt.Errorf("%w; see 'user list'", err)
		}
		return u.Name, err
	}
	users, err := reg.store.Users()
	switch {
	case err != nil:
		return "", err
	case len(users) == 0:
		return "", errors.New("there is no user yet; run 'sluice serve' or 'sluice user add NAME' first")
	case len(users) > 1:
		return "", fmt.Errorf("there are %d users; choose one with --user", len(users))
	}
	return users[0].Name, nil
}

// FirstAdmin returns the administrator who was created first, or "" if there is none.
func (reg *Registry) FirstAdmin() (string, error) {
	users, err := reg.store.Users()
	if err != nil {
		return "", err
	}
	networks, err := reg.store.Networks("")
	return firstAdmin(users, networks), err
}

// firstAdmin goes by the age of their networks for users who have no sequence number, and failing that by the order of users.
func firstAdmin(users []storage.User, networks []storage.Network) string {
	admins := slices.DeleteFunc(users, func(u storage.User) bool { return !u.Admin })
	if len(admins) == 0 {
		return ""
	}
	oldestNetwork := func(u storage.User) storage.NetworkID {
		oldest := storage.NetworkID(math.MaxUint64)
		for _, n := range networks {
			if n.User == u.Name {
				oldest = min(oldest, n.ID)
			}
		}
		return oldest
	}
	return slices.MinFunc(admins, func(a, b storage.User) int {
		return cmp.Or(cmp.Compare(a.Sequence, b.Sequence), cmp.Compare(oldestNetwork(a), oldestNetwork(b)))
	}).Name
}

// SetPassword changes a user's password and ends their connections. It also revokes
// their devices' passwords, which whoever knew the old one may have made.
func (reg *Registry) SetPassword(user, password string) error {
	hash, err := HashPassword(password)
	if err != nil {
		return err
	}
	if err := reg.Devices.revokeAll(user); err != nil {
		return err
	}
	if err := reg.store.UpdateUser(user, func(u *storage.User) { u.PasswordHash, u.PasswordID = hash, rand.Text() }); err != nil {
		return err
	}
	reg.connections.closeAll(user, "Your password was changed")
	return nil
}

// DeleteAccount deletes a user's stored data and ends their connections with the
// given reason. It does not stop their networks.
func (reg *Registry) DeleteAccount(user, reason string) error {
	err := reg.store.RemoveUser(user)
	if err == nil {
		reg.connections.disown(user, reason)
	}
	return err
}

// DisableAccount refuses a user's logins from now on, and ends their connections with the given reason. It does not stop their networks.
func (reg *Registry) DisableAccount(user, reason string) error {
	err := reg.store.UpdateUser(user, func(u *storage.User) { u.Disabled = true })
	if err == nil {
		reg.connections.closeAll(user, reason)
	}
	return err
}

// IsDisabled reports whether a user has been disabled.
func (reg *Registry) IsDisabled(user string) bool {
	u, err := reg.store.User(user)
	return err == nil && u.Disabled
}

// RenameAccount moves a user's stored data to another name, and ends their connections with the given reason.
func (reg *Registry) RenameAccount(from, to, reason string) error {
	if err := reg.SaveActivity(); err != nil {
		return err
	}
	err := reg.store.RenameUser(from, to)
	if err == nil {
		reg.forgetUnsaved(to)
		reg.connections.disown(from, reason)
	}
	return err
}

// ErrLastAdmin refuses a change after which no administrator could log in.
var ErrLastAdmin = errors.New("that would leave no administrator; make another one first")

// UnlessLastAdmin calls change, which takes a user's rights away, unless they are the only administrator who can log in.
func (reg *Registry) UnlessLastAdmin(user string, change func() error) error {
	reg.admins.Lock()
	defer reg.admins.Unlock()
	users, err := reg.store.Users()
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(users, func(u storage.User) bool { return u.Admin && !u.Disabled && u.Name != user }) {
		return ErrLastAdmin
	}
	return change()
}
