package bouncer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/panics"
	"example.com/sluice/storage"
)

// RemoveUser deletes a user with all their data, and ends their connections.
func (b *Bouncer) RemoveUser(user string) error {
	defer b.users.lock(user)()
	const reason = "Your user was removed"
	if err := b.Uploads.RemoveUser(user, func() error { return b.DeleteAccount(user, reason) }); err != nil {
		return err
	}
	b.stopNetworksOf(user, reason)
	return os.RemoveAll(b.env.CaptureDir(user))
}

// DisableUser ends a user's connections, quits their networks and refuses their logins. Their data stays.
func (b *Bouncer) DisableUser(user string) error {
	defer b.users.lock(user)()
	const reason = "Your user was disabled"
	if err := b.DisableAccount(user, reason); err != nil {
		return err
	}
	b.stopNetworksOf(user, reason)
	b.log.Info("disabled a user", "user", user)
	return nil
}

// EnableUser undoes [Bouncer.DisableUser].
func (b *Bouncer) EnableUser(user string) error {
	defer b.users.lock(user)()
	if err := b.store.UpdateUser(user, func(u *storage.User) { u.Disabled = false }); err != nil {
		return err
	}
	b.log.Info("enabled a user", "user", user)
	return b.startNetworksOf(user)
}

// RenameUser gives a user, with all that is theirs, another name. Their networks reconnect, and their connections end.
func (b *Bouncer) RenameUser(from, to string) error {
	if err := accounts.CheckName("user", to); err != nil {
		return err
	}
	defer b.users.lock(from, to)()
	// The store checks this too, but by then the networks have quit.
	if _, err := b.store.User(to); !errors.Is(err, storage.ErrNotFound) {
		return fmt.Errorf("user %q %w; choose another name", to, storage.ErrExists)
	}
	reason := "Your user was renamed; log in as " + to
	b.stopNetworksOf(from, reason)
	if err := b.moveUser(from, to, reason); err != nil {
		return errors.Join(err, b.startNetworksOf(from))
	}
	b.log.Info("renamed a user", "user", to, "was", from)
	return b.startNetworksOf(to)
}

// moveUser renames all of a user's data or, if it fails, none.
func (b *Bouncer) moveUser(from, to, reason string) error {
	err := os.Rename(b.env.CaptureDir(from), b.env.CaptureDir(to))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot move the captures: %w", err)
	}
	hasCaptures := err == nil
	err = b.Uploads.RenameUser(from, to, func() error { return b.RenameAccount(from, to, reason) })
	if err != nil && hasCaptures {
		err = errors.Join(err, os.Rename(b.env.CaptureDir(to), b.env.CaptureDir(from)))
	}
	return err
}

// stopNetworksOf quits a user's networks. The caller holds the user's lock.
func (b *Bouncer) stopNetworksOf(user, reason string) {
	for _, nw := range b.networks.of(user) {
		b.stopNetwork(nw, reason)
		b.devices.NetworkRemoved(user, nw.ID)
	}
}

// startNetworksOf starts those of a user's networks that should be running and are not. The caller holds the user's lock.
func (b *Bouncer) startNetworksOf(user string) error {
	if !b.Serving() {
		return nil
	}
	stored, err := b.store.Networks(user)
	b.startNetworks(stored, nil)
	return err
}

// startNetworks logs a network that cannot start, and starts the others without it. Some may be loaded already.
func (b *Bouncer) startNetworks(stored []storage.Network, loaded map[storage.NetworkID]*network.Network) {
	for _, settings := range stored {
		if b.networks.find(settings.User, settings.Name) != nil {
			continue
		}
		if nw := loaded[settings.ID]; nw != nil {
			b.start(nw)
		} else if err := b.startNetwork(settings); err != nil {
			panics.Log(b.log.With("user", settings.User, "network", settings.Name), "cannot start a network", err)
		}
	}
}
