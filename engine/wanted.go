package engine

import (
	"maps"
	"slices"
	"strings"

	"example.com/sluice/ircstate"
)

// A wantedSet holds the channels to join on every connection. Wanting a channel
// and being in it are separate: a kick or a ban leaves it wanted.
type wantedSet struct {
	mapping  ircstate.CaseMapping
	channels map[string]Channel
}

func (w *wantedSet) load(channels []Channel) {
	// Until a server has given its mapping, only ASCII is sure to merge nothing.
	w.file(ircstate.ASCII, channels)
}

func (w *wantedSet) refile(state *ircstate.State) {
	if mapping := state.ISupport().CaseMapping(); mapping != w.mapping {
		w.file(mapping, w.list())
	}
}

func (w *wantedSet) file(mapping ircstate.CaseMapping, channels []Channel) {
	w.mapping, w.channels = mapping, map[string]Channel{}
	for _, channel := range channels {
		w.channels[mapping.Fold(channel.Name)] = channel
	}
}

func (w *wantedSet) get(name string) (Channel, bool) {
	channel, ok := w.channels[w.mapping.Fold(name)]
	return channel, ok
}

func (w *wantedSet) list() []Channel {
	return slices.SortedFunc(maps.Values(w.channels), func(a, b Channel) int { return strings.Compare(a.Name, b.Name) })
}

// Wanted returns the channels that are joined on every connection, sorted by name.
func (c *Core) Wanted() []Channel { return c.wanted.list() }

// Settled reports whether we are in a channel and have not asked to leave it.
func (c *Core) Settled(name string) bool {
	_, wanted := c.wanted.get(name)
	return wanted && c.state.Channel(name) != nil
}

// want adds a channel or changes its key. It keeps the first spelling, which a
// store may use as its key.
func (c *Core) want(channel Channel) {
	old, ok := c.wanted.get(channel.Name)
	if ok && old.Key == channel.Key || !ok && len(c.wanted.channels) >= ircstate.MaxChannels {
		return
	}
	if ok {
		channel.Name = old.Name
	}
	channel = Channel{strings.Clone(channel.Name), strings.Clone(channel.Key)}
	if channel.validate() == nil {
		c.wanted.channels[c.wanted.mapping.Fold(channel.Name)] = channel
		c.emit(Wanted{Channel: channel})
	}
}

func (c *Core) unwant(name string) {
	if channel, ok := c.wanted.get(name); ok {
		delete(c.wanted.channels, c.wanted.mapping.Fold(name))
		c.emit(Wanted{Channel: channel, Removed: true})
	}
}
