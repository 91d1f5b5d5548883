package metadata

import (
	"container/list"
	"slices"

	"example.com/sluice/ircstate"
)

// MaxSaved is how many profiles are saved for one network. Past it, the one
// saved longest ago is dropped.
const MaxSaved = 10_000

// Own is the name under which our own profile is saved, whatever our nick.
const Own = "*"

// A Saved is a profile that outlives its connection, with enough about its
// owner to know them again.
type Saved struct {
	// Name is a nick or channel with A-Z in lower case, or [Own]. It is the key of the entry.
	Name     string
	Account  string
	Address  string // user@host
	Realname string
	Profile  Profile
}

func (s *Saved) equal(other *Saved) bool {
	return s.Account == other.Account && s.Address == other.Address && s.Realname == other.Realname &&
		slices.Equal(s.Profile, other.Profile)
}

// An savedProfiles mirrors what is on disk. Its keys do not depend on the server's
// case mapping, which is unknown when it is loaded.
type savedProfiles struct {
	order   list.List // of *Saved, oldest first
	entries map[string]*list.Element
	report  func(Saved)
}

func (a *savedProfiles) load(saved []Saved, report func(Saved)) {
	a.entries, a.report = map[string]*list.Element{}, report
	for _, s := range saved {
		a.insert(s)
	}
}

func (a *savedProfiles) get(name string) *Saved {
	if len(a.entries) == 0 {
		return nil
	}
	if e := a.entries[ircstate.ASCII.Fold(name)]; e != nil {
		return e.Value.(*Saved)
	}
	return nil
}

func (a *savedProfiles) put(s Saved) {
	if len(s.Profile) == 0 {
		a.drop(s.Name)
	} else if old := a.get(s.Name); old == nil || !old.equal(&s) {
		a.report(a.insert(s))
	}
}

func (a *savedProfiles) insert(s Saved) Saved {
	s.Name = ircstate.ASCII.Fold(s.Name)
	if e := a.entries[s.Name]; e != nil {
		a.order.Remove(e)
	}
	a.entries[s.Name] = a.order.PushBack(&s)
	if a.order.Len() > MaxSaved {
		if own := a.entries[Own]; own == a.order.Front() {
			a.order.MoveToBack(own)
		}
		a.drop(a.order.Front().Value.(*Saved).Name)
	}
	return s
}

func (a *savedProfiles) drop(name string) {
	if s := a.get(name); s != nil {
		a.order.Remove(a.entries[s.Name])
		delete(a.entries, s.Name)
		a.report(Saved{Name: s.Name})
	}
}

// dropAnonymous forgets the profile of a nick whose holder has gone, unless an
// account will tell them apart from the next. Many people may share a host.
func (a *savedProfiles) dropAnonymous(nick string) {
	if s := a.get(nick); s != nil && s.Account == "" {
		a.drop(nick)
	}
}
