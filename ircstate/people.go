package ircstate

import (
	"iter"
	"slices"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// People yields everyone we know of when it is called, ourselves included, in no set order.
func (s *State) People() iter.Seq[*Person] { return slices.Values(s.people.list()) }

// IsNonMember reports whether p shares no channel with us, so that the server
// does not tell us when they change or leave.
func (s *State) IsNonMember(p *Person) bool { return p.channelCount() == 0 && p != s.self }

// GetOrAddPerson returns the record of nick, making one if there is none. It returns nil
// if nick cannot be a nick.
func (t *Tracker) GetOrAddPerson(nick string) *Person {
	defer t.store.compact(&t.people)
	return t.getOrAdd(nick, "")
}

func (t *Tracker) getOrAdd(nick, address string) *Person {
	p := t.upsert(nick, address)
	if p != nil && t.IsNonMember(p) {
		t.touchNonMember(p)
	}
	return p
}

// upsert returns the holder of nick, adding them if they are new, and updates their address if
// one is given. The caller must give a new person a membership, or call touchNonMember.
func (t *Tracker) upsert(nick, address string) *Person {
	p := t.Person(nick)
	switch {
	case p == nil:
		if nick == "" || len(nick) > maxName || t.support.IsChannel(nick) || strings.ContainsAny(nick, " ,*?!@") {
			return nil
		}
		p = t.store.newPerson(record{nick: nick, address: address})
		t.people.add(t.support.mapping, p)
	case address != "" && address != p.address():
		if t.IsNonMember(p) {
			t.replace(p)
		}
		p.setMask(nick, address)
	}
	return p
}

// replace forgets all about a non-member except their mask, because the nick may now be someone else's.
func (t *Tracker) replace(nonMember *Person) {
	t.end(nonMember, Replaced)
	nonMember.update(func(r record) record { return record{nick: r.nick, address: r.address} })
}

// touchNonMember marks p as just seen. At the limit, the non-member seen longest ago is removed.
func (t *Tracker) touchNonMember(p *Person) {
	if t.nonMembers == nil {
		t.nonMembers, _ = simplelru.NewLRU[*Person, struct{}](MaxNonMembers, nil) // only a size below 1 fails
	}
	oldest, _, _ := t.nonMembers.GetOldest()
	if evicted := t.nonMembers.Add(p, struct{}{}); evicted {
		t.removePerson(oldest, Untracked)
	}
}

func (t *Tracker) dropNonMember(p *Person) {
	if t.nonMembers != nil {
		t.nonMembers.Remove(p)
	}
}

// removePerson removes p from their channels and from the network.
func (t *Tracker) removePerson(p *Person, why EndReason) {
	for n := p.channelCount(); n > 0; n-- {
		t.removeMembership(p, p.channel(n-1))
	}
	t.dropNonMember(p)
	t.people.remove(t.support.mapping, p)
	_, size := p.unpack()
	t.store.discard(size)
	t.end(p, why)
}

func (t *Tracker) rename(p *Person, nick string) {
	if nick == "" || len(nick) > maxName {
		return
	}
	if other := t.Person(nick); other != nil && other != p {
		if other == t.self {
			return
		}
		t.removePerson(other, Departed)
	}
	t.people.remove(t.support.mapping, p)
	p.setMask(nick, p.address())
	t.people.add(t.support.mapping, p)
}

// SetNick records our nick. [Tracker.Apply] does so at 001 and NICK; this is for
// a log that begins later.
func (t *Tracker) SetNick(nick string) {
	if known := t.Person(nick); known != nil && t.self.Name() == "" {
		t.dropNonMember(known)
		t.self = known
	}
	t.rename(t.self, nick)
	if t.self.Name() == "" {
		return
	}
	for _, c := range t.channels {
		t.addMembership(t.self, c)
	}
}
