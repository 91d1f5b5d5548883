package bouncer

import (
	"fmt"

	"example.com/sluice/storage"
)

// SetAdmin makes a user an administrator, or no longer one. A demotion restricts all of the user's networks
// and push targets to public addresses, since nothing records which administrator has allowed a private one.
func (b *Bouncer) SetAdmin(user string, admin bool) error {
	defer b.users.lock(user)()
	u, err := b.store.User(user)
	if err != nil {
		return err
	}
	// The role changes last, so that repeating the command finishes a demotion that has failed halfway.
	if u.Admin && !admin {
		if err := b.restrictUser(user); err != nil {
			return fmt.Errorf("cannot restrict %s to public addresses, so the role is unchanged: %w", user, err)
		}
	}
	return b.store.UpdateUser(user, func(u *storage.User) { u.Admin = admin })
}

// restrictUser keeps all that a user has from private addresses. The caller holds the user's lock.
func (b *Bouncer) restrictUser(user string) error {
	networks, err := b.store.Networks(user)
	if err != nil {
		return err
	}
	for _, n := range networks {
		if err := b.restrictNetwork(n.ID); err != nil {
			return err
		}
	}
	return b.Push.Restrict(user)
}

// restrictNetwork does not validate the settings, so that an invalid one cannot prevent a demotion.
func (b *Bouncer) restrictNetwork(id storage.NetworkID) error {
	var old, updated storage.Network
	err := b.store.UpdateNetwork(id, func(n *storage.Network) error {
		old = *n
		n.Restricted = true
		updated = *n
		return nil
	})
	if err != nil || old.Restricted {
		return err
	}
	if nw := b.networks.find(old.User, old.Name); nw != nil {
		if err := nw.Apply(old, updated, nil); err != nil {
			b.stopNetwork(nw, "The network's settings are invalid") // or it would keep its unrestricted dialer
			nw.Log.Error("stopped a network that cannot be restricted", "err", err)
		}
	}
	return nil
}
