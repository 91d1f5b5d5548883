package bouncer

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/push"
	"example.com/sluice/internal/upload"
	"example.com/sluice/storage"
)

// Users makes the changes to a user that reach beyond their account, to their networks and files.
type Users struct {
	supervisor *supervisor
	store      *storage.Store
	accounts   *accounts.Registry
	uploads    *upload.Host
	push       *push.Service
	log        *slog.Logger
}

// Remove deletes a user with all their data, and ends their connections.
func (us Users) Remove(user string) error {
	defer us.supervisor.users.lock(user)()
	const reason = "Your user was removed"
	if err := us.uploads.RemoveUser(user, func() error { return us.accounts.DeleteAccount(user, reason) }); err != nil {
		return err
	}
	us.supervisor.stopNetworksOf(user, reason)
	return os.RemoveAll(us.supervisor.env.CaptureDir(user))
}

// Disable ends a user's connections, quits their networks and refuses their logins. Their data stays.
func (us Users) Disable(user string) error {
	defer us.supervisor.users.lock(user)()
	const reason = "Your user was disabled"
	if err := us.accounts.DisableAccount(user, reason); err != nil {
		return err
	}
	us.supervisor.stopNetworksOf(user, reason)
	us.log.Info("disabled a user", "user", user)
	return nil
}

// Enable undoes [Users.Disable].
func (us Users) Enable(user string) error {
	defer us.supervisor.users.lock(user)()
	if err := us.store.UpdateUser(user, func(u *storage.User) { u.Disabled = false }); err != nil {
		return err
	}
	us.log.Info("enabled a user", "user", user)
	return us.supervisor.startNetworksOf(user)
}

// Rename gives a user, with all that is theirs, another name. Their networks reconnect, and their connections end.
func (us Users) Rename(from, to string) error {
	if err := accounts.CheckName("user", to); err != nil {
		return err
	}
	defer us.supervisor.users.lock(from, to)()
	// The store checks this too, but by then the networks have quit.
	if _, err := us.store.User(to); !errors.Is(err, storage.ErrNotFound) {
		return fmt.Errorf("user %q %w; choose another name", to, storage.ErrExists)
	}
	reason := "Your user was renamed; log in as " + to
	us.supervisor.stopNetworksOf(from, reason)
	if err := us.moveUser(from, to, reason); err != nil {
		return errors.Join(err, us.supervisor.startNetworksOf(from))
	}
	us.log.Info("renamed a user", "user", to, "was", from)
	return us.supervisor.startNetworksOf(to)
}

// moveUser renames all of a user's data or, if it fails, none.
func (us Users) moveUser(from, to, reason string) error {
	err := os.Rename(us.supervisor.env.CaptureDir(from), us.supervisor.env.CaptureDir(to))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot move the captures: %w", err)
	}
	hasCaptures := err == nil
	err = us.uploads.RenameUser(from, to, func() error { return us.accounts.RenameAccount(from, to, reason) })
	if err != nil && hasCaptures {
		err = errors.Join(err, os.Rename(us.supervisor.env.CaptureDir(to), us.supervisor.env.CaptureDir(from)))
	}
	return err
}

// SetAdmin makes a user an administrator, or no longer one. A demotion restricts all of the user's networks
// and push targets to public addresses, since nothing records which administrator has allowed a private one.
func (us Users) SetAdmin(user string, admin bool) error {
	defer us.supervisor.users.lock(user)()
	u, err := us.store.User(user)
	if err != nil {
		return err
	}
	// The role changes last, so that repeating the command finishes a demotion that has failed halfway.
	if u.Admin && !admin {
		if err := us.restrictUser(user); err != nil {
			return fmt.Errorf("cannot restrict %s to public addresses, so the role is unchanged: %w", user, err)
		}
	}
	return us.store.UpdateUser(user, func(u *storage.User) { u.Admin = admin })
}

// restrictUser keeps all that a user has from private addresses. The caller holds the user's lock.
func (us Users) restrictUser(user string) error {
	networks, err := us.store.Networks(user)
	if err != nil {
		return err
	}
	for _, n := range networks {
		if err := us.restrictNetwork(n.ID); err != nil {
			return err
		}
	}
	return us.push.Restrict(user)
}

// restrictNetwork does not validate the settings, so that an invalid one cannot prevent a demotion.
func (us Users) restrictNetwork(id storage.NetworkID) error {
	var old, updated storage.Network
	err := us.store.UpdateNetwork(id, func(n *storage.Network) error {
		old = *n
		n.Restricted = true
		updated = *n
		return nil
	})
	if err != nil || old.Restricted {
		return err
	}
	if nw := us.supervisor.running.find(old.User, old.Name); nw != nil {
		if err := nw.Apply(old, updated, nil); err != nil {
			us.supervisor.stopNetwork(nw, "The network's settings are invalid") // or it would keep its unrestricted dialer
			nw.Log.Error("stopped a network that cannot be restricted", "err", err)
		}
	}
	return nil
}
