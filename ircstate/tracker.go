package ircstate

import (
	"slices"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// An EndReason says why the record of a person or a channel no longer holds.
type EndReason uint8

// The ways in which a record ends.
const (
	// Departed means that the person quit or left the last channel we shared.
	Departed EndReason = iota
	// Untracked means that we left the channel, lost the connection or reached a limit.
	Untracked
	// Replaced means that a non-member's nick may now belong to someone else. The record is
	// cleared and kept, and describes the present holder.
	Replaced
)

// Options tell a Tracker how to read what it is fed. They may change at any time.
type Options struct {
	// MultiPrefix says that NAMES and WHO give every rank, not only the highest.
	MultiPrefix bool
	// AccountTag says that a message with no account tag is from someone logged out.
	AccountTag bool
	// Recover treats traffic in a channel as proof that we and the sender are in it. It is for
	// logs that begin mid-session.
	Recover bool
	// OnEnd, if set, is called when a record ends. It must not call the Tracker.
	OnEnd func(Subject, EndReason)
}

// A Tracker keeps a [State] up to date from the server's messages. Make one with [New].
type Tracker struct {
	*State
	Options

	store           *store
	membershipCount int
	update          update // the message being applied, kept here to spare an allocation
	// nonMembers holds the people, other than self, who share no channel with us,
	// by when they were last seen. It is nil until there is one.
	nonMembers *simplelru.LRU[*Person, struct{}]
}

// New returns the Tracker of a client that has not yet been welcomed.
func New() *Tracker {
	t := &Tracker{State: &State{}}
	t.Reset()
	return t
}

// Reset forgets everything, as when the connection is lost. The State keeps its address.
func (t *Tracker) Reset() {
	for _, c := range t.channels {
		t.end(c, Untracked)
	}
	for p := range t.People() {
		t.end(p, Untracked)
	}
	*t = Tracker{State: t.State, Options: t.Options, store: newStore()}
	*t.State = State{
		options:  &t.Options,
		support:  newISupport(),
		self:     t.store.newPerson(record{}),
		channels: map[string]*Channel{},
	}
}

func (t *Tracker) end(subject Subject, why EndReason) {
	if t.OnEnd != nil {
		t.OnEnd(subject, why)
	}
}

// updateSupport applies the tokens of a 005, and updates what depends on PREFIX and CASEMAPPING.
func (t *Tracker) updateSupport(tokens []string) {
	old := t.support
	t.support.update(tokens)
	if t.support.prefixModes != old.prefixModes {
		for _, c := range t.channels {
			for i, held := range c.ranks {
				c.ranks[i] = ranksOf(t.support.prefixModes, held.format(old.prefixModes))
			}
		}
	}
	if t.support.mapping != old.mapping {
		t.rekey()
	}
}

// rekey indexes every record again after the case mapping has changed. If two names have
// become the same, the first in byte order stays, unless the other is ours.
func (t *Tracker) rekey() {
	channels := t.Channels()
	people := slices.SortedFunc(t.People(), func(a, b *Person) int { return strings.Compare(a.Mask(), b.Mask()) })
	t.people = nickTable{}
	clear(t.channels)
	for _, p := range people {
		first := t.Person(p.Name())
		if first != nil && p != t.self {
			t.removePerson(p, Untracked)
			continue
		}
		if first != nil {
			t.removePerson(first, Untracked)
		}
		t.people.add(t.support.mapping, p)
	}
	for _, c := range channels {
		key := t.Fold(c.name)
		if first := t.channels[key]; first != nil {
			t.removeChannel(c)
			c = first
		}
		t.channels[key] = c
	}
}
