// Package ircstate keeps what an IRC server has told one client: its ISUPPORT,
// the channels that the client is in, and the people in them.
//
// Feed each live message to [Tracker.Apply]. Replayed history must not be
// applied: it describes the past. Give the Tracker's [State] to code that should
// only read.
//
// Names and text are kept as the bytes that the server sent, valid UTF-8 or not.
//
// # Concurrency
//
// A Tracker, its State and their records belong to one goroutine at a time.
// The strings that they return may be kept and shared freely.
package ircstate

import (
	"maps"
	"slices"
	"strings"
)

// Limits on what one State holds. Channels and memberships past them are not
// recorded. Past MaxNonMembers, the one seen longest ago is forgotten.
const (
	MaxChannels    = 10_000 // must fit in a membership's slot
	MaxMemberships = 2_000_000
	MaxNonMembers  = 4096 // people who share no channel with us

	// maxName is far above any server's limit on a nick or a channel's name.
	maxName = 1024
)

// A Subject is a [*Person] or a [*Channel].
type Subject interface {
	Name() string
}

// A State is a read-only view of what one connection knows. Only its [Tracker] changes it.
type State struct {
	options   *Options // the Tracker's
	support   ISupport
	self      *Person
	userModes modeSet
	people    nickTable
	channels  map[string]*Channel
}

// Recovering reports whether the Tracker has [Options.Recover] set.
func (s *State) Recovering() bool { return s.options.Recover }

// ISupport returns what the server has advertised.
func (s *State) ISupport() *ISupport { return &s.support }

// Fold returns the key by which this server compares name.
func (s *State) Fold(name string) string { return s.support.mapping.Fold(name) }

// Equal reports whether a and b are the same name on this server.
func (s *State) Equal(a, b string) bool { return s.support.mapping.Equal(a, b) }

// Self returns our own record. Its name is empty until the server has welcomed us.
func (s *State) Self() *Person { return s.self }

// IsSelf reports whether nick is ours.
func (s *State) IsSelf(nick string) bool { return nick != "" && s.Equal(nick, s.self.Name()) }

// UserModes returns our own modes, such as "+iw".
func (s *State) UserModes() string { return s.userModes.params()[0] }

// Person returns the holder of nick, or nil if we know of none.
func (s *State) Person(nick string) *Person { return s.people.find(s.support.mapping, nick) }

// Channel returns the channel of that name, or nil if we are not in it.
func (s *State) Channel(name string) *Channel {
	var buf [64]byte
	return s.channels[string(s.support.mapping.appendKey(buf[:0], name))]
}

// Subject returns the channel or person of that name, or nil if we know of none.
func (s *State) Subject(name string) Subject {
	if c := s.Channel(name); c != nil {
		return c
	}
	if p := s.Person(name); p != nil {
		return p
	}
	return nil
}

// Channels returns the channels that we are in, sorted by name.
func (s *State) Channels() []*Channel {
	return slices.SortedFunc(maps.Values(s.channels), func(a, b *Channel) int {
		return strings.Compare(a.name, b.name)
	})
}
