package metadata

import (
	"slices"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"example.com/sluice/ircstate"
)

// MaxSaved is how many profiles are saved for one network. Past it, the one
// saved longest ago is dropped.
const MaxSaved = 10_000

// Own is the name under which our own profile is saved, whatever our nick.
const Own = "*"

// A Saved is a profile that outlives its connection, with enough about its
// owner to recognise them.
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

// savedProfiles mirrors the profiles on disk. Its keys use the ASCII case
// mapping, because the server's own is unknown when it is loaded.
type savedProfiles struct {
	// entries is ordered by when each was saved. It is nil until there is one.
	entries *simplelru.LRU[string, *Saved]
	report  func(Saved)
}

func (p *savedProfiles) load(saved []Saved, report func(Saved)) {
	p.report = report
	for _, s := range saved {
		p.insert(s)
	}
}

func (p *savedProfiles) empty() bool { return p.entries == nil || p.entries.Len() == 0 }

func (p *savedProfiles) get(name string) *Saved {
	if p.empty() {
		return nil
	}
	s, _ := p.entries.Peek(ircstate.ASCII.Fold(name))
	return s
}

func (p *savedProfiles) put(s Saved) {
	if len(s.Profile) == 0 {
		p.drop(s.Name)
	} else if old := p.get(s.Name); old == nil || !old.equal(&s) {
		p.report(p.insert(s))
	}
}

func (p *savedProfiles) insert(s Saved) Saved {
	if p.entries == nil {
		p.entries, _ = simplelru.NewLRU(MaxSaved, func(name string, _ *Saved) { // only a size below 1 fails
			p.report(Saved{Name: name})
		})
	}
	if oldest, _, _ := p.entries.GetOldest(); oldest == Own && p.entries.Len() == MaxSaved {
		p.entries.Get(Own) // which makes it the newest, so that it is never evicted
	}
	s.Name = ircstate.ASCII.Fold(s.Name)
	p.entries.Add(s.Name, &s)
	return s
}

func (p *savedProfiles) drop(name string) {
	if s := p.get(name); s != nil {
		p.entries.Remove(s.Name)
	}
}

// dropAnonymous forgets the profile of a nick whose holder has gone, unless an
// account will tell them apart from the next. Many people may share a host.
func (p *savedProfiles) dropAnonymous(nick string) {
	if s := p.get(nick); s != nil && s.Account == "" {
		p.drop(nick)
	}
}
