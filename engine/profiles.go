package engine

import (
	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
)

// Profiles is the metadata of a network, as a caller may use it. See
// [metadata.Cache] for the rules.
type Profiles struct {
	core *Core
}

// Profiles returns the network's metadata.
func (c *Core) Profiles() Profiles { return Profiles{c} }

// Dialect returns the dialect that the server speaks.
func (p Profiles) Dialect() metadata.Dialect { return p.core.cache.Dialect() }

// Subscribed reports whether the server keeps us up to date on key.
func (p Profiles) Subscribed(key string) bool { return p.core.cache.Subscribed(key) }

// Waiting returns how many lookups wait to be sent.
func (p Profiles) Waiting() int { return p.core.cache.Waiting() }

// Of returns what is held on a person or channel. It causes no lookup.
func (p Profiles) Of(subject ircstate.Subject) metadata.Profile { return p.core.cache.Profile(subject) }

// Saved returns the profile last seen for a nick or channel, even if its owner is not in sight. It asks the server nothing.
func (p Profiles) Saved(name string) metadata.Profile { return p.core.cache.SavedProfile(name) }

// Ask returns the profile of a nick or channel, or sets wait if a [LookedUp]
// that names asker will bring it. While offline it gives the saved profile.
func (p Profiles) Ask(asker metadata.Asker, target string) (profile metadata.Profile, wait bool, err error) {
	c := p.core
	if c.phase == ready {
		return c.cache.Ask(c.now, asker, target)
	}
	if c.state.Equal(target, c.Nick()) {
		target = metadata.Own
	}
	profile = c.cache.SavedProfile(target)
	if profile == nil {
		err = ErrNotSent
	}
	return profile, false, err
}

// AskSubscribed is [Profiles.Ask] for a caller that will read only subscribed
// keys, and whom a SYNC can therefore answer.
func (p Profiles) AskSubscribed(asker metadata.Asker, target string) (profile metadata.Profile, wait bool, err error) {
	if p.core.phase != ready {
		return p.Ask(asker, target)
	}
	return p.core.cache.AskSubscribed(p.core.now, asker, target)
}

// Refresh looks target up next, whatever is held. A [LookedUp] that names asker will follow.
func (p Profiles) Refresh(asker metadata.Asker, target string) error {
	if p.core.phase != ready {
		return ErrNotSent
	}
	return p.core.cache.Refresh(asker, target)
}

// Visible reports the nicks that asker has on screen, top row first, in place of its last report.
func (p Profiles) Visible(asker metadata.Asker, nicks []string) {
	p.core.cache.Visible(p.core.now, asker, nicks)
}

// Want says which keys asker shows, so that those outside the subscription are
// looked up even for people whom a SYNC answered. It outlasts a connection.
func (p Profiles) Want(asker metadata.Asker, keys []string) { p.core.cache.Want(asker, keys) }

// Withdraw drops every lookup that only asker wanted, and the keys that it gave to [Profiles.Want].
func (p Profiles) Withdraw(asker metadata.Asker) { p.core.cache.Withdraw(asker) }
