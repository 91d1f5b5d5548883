package accounts

import (
	"slices"

	"example.com/sluice/storage"
)

// A Caller is whoever gives an administrative command.
type Caller struct {
	// User is empty for whoever has the data folder. Network is the one that the user's device is on.
	User, Network string
	Admin         bool
	// ByDevice is set if the user logged in with a device's own password, which cannot change how anyone logs in.
	ByDevice bool
}

// Local is the caller of the command line.
var Local = Caller{Admin: true}

// Change applies a caller's change to a network's settings. Only an
// administrator can point one at a private address.
func (c Caller) Change(n *storage.Network, change func(*storage.Network)) {
	old := *n
	change(n)
	keptURL := slices.ContainsFunc(n.URLs(), func(url string) bool { return slices.Contains(old.URLs(), url) })
	switch newProxy := n.Proxy != old.Proxy; {
	case !c.Admin && (newProxy || !slices.Equal(n.URLs(), old.URLs())):
		n.Restricted = true
	case !keptURL && (newProxy || n.Proxy == ""): // no address is left that a user chose
		n.Restricted = false
	}
}

// CallerFor returns a user as the caller of a command, with the rights that they have now.
func (reg *Registry) CallerFor(id Identity) (Caller, error) {
	u, err := reg.store.User(id.User)
	if u.Disabled {
		return Caller{}, ErrDisabled
	}
	return Caller{User: id.User, Network: id.Network, Admin: u.Admin, ByDevice: id.Proof.ByDevice()}, err
}
