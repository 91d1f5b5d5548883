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
	// A stand-in is the channel that the JOIN of a wanted one has led to. It is
	// not wanted in its own right. These hold each by the folded name of the other.
	standIns map[string]standIn
	origins  map[string]string
}

type standIn struct {
	name string
	why  standInCause
}

type standInCause uint8

const (
	forwarded standInCause = iota // the wanted channel keeps us out
	renamed                       // it is the wanted channel, by the server's name for it
)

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
	*w = wantedSet{mapping: mapping, channels: map[string]Channel{}}
	for _, channel := range channels {
		w.channels[mapping.Fold(channel.Name)] = channel
	}
}

func (w *wantedSet) get(name string) (Channel, bool) {
	channel, ok := w.channels[w.mapping.Fold(name)]
	return channel, ok
}

// resolve is like get, but also finds a wanted channel by the name of its stand-in.
func (w *wantedSet) resolve(name string) (Channel, bool) {
	if origin, ok := w.origins[w.mapping.Fold(name)]; ok {
		name = origin
	}
	return w.get(name)
}

func (w *wantedSet) list() []Channel { return sortedChannels(slices.Collect(maps.Values(w.channels))) }

func sortedChannels(channels []Channel) []Channel {
	slices.SortFunc(channels, func(a, b Channel) int { return strings.Compare(a.Name, b.Name) })
	return channels
}

// link makes name the stand-in of a wanted channel, unless it is that channel.
func (w *wantedSet) link(wanted, name string, why standInCause) {
	w.unlink(name)
	if _, ok := w.get(wanted); !ok || w.mapping.Equal(wanted, name) {
		return
	}
	if w.standIns == nil {
		w.standIns, w.origins = map[string]standIn{}, map[string]string{}
	}
	wanted, name = strings.Clone(wanted), strings.Clone(name)
	w.standIns[w.mapping.Fold(wanted)], w.origins[w.mapping.Fold(name)] = standIn{name, why}, wanted
}

// unlink makes name no longer a stand-in.
func (w *wantedSet) unlink(name string) {
	key := w.mapping.Fold(name)
	if origin, ok := w.origins[key]; ok {
		delete(w.standIns, w.mapping.Fold(origin))
		delete(w.origins, key)
	}
}

func (w *wantedSet) linked(name string) bool { return w.origins[w.mapping.Fold(name)] != "" }

// standIn returns the stand-in of a wanted channel, or "".
func (w *wantedSet) standIn(wanted string) string { return w.standIns[w.mapping.Fold(wanted)].name }

// actual returns the server's name for a wanted channel.
func (w *wantedSet) actual(wanted string) string {
	if s, ok := w.standIns[w.mapping.Fold(wanted)]; ok && s.why == renamed {
		return s.name
	}
	return wanted
}

// Wanted returns the channels that are joined on every connection, sorted by name.
func (c *Core) Wanted() []Channel { return c.wanted.list() }

// Channels is like [Core.Wanted], but has each channel by the server's name
// for it, and adds those that we have been forwarded to.
func (c *Core) Channels() []Channel {
	var channels []Channel
	for _, channel := range c.wanted.channels {
		actual, standIn := c.wanted.actual(channel.Name), c.wanted.standIn(channel.Name)
		channels = append(channels, Channel{Name: actual, Key: channel.Key})
		if standIn != "" && standIn != actual {
			channels = append(channels, Channel{Name: standIn})
		}
	}
	return sortedChannels(channels)
}

// FindChannel returns the name that [Core.Channels] has for a channel, if it has that channel.
func (c *Core) FindChannel(name string) (string, bool) {
	channel, ok := c.wanted.resolve(name)
	if c.wanted.linked(name) {
		return c.wanted.standIn(channel.Name), ok
	}
	return c.wanted.actual(channel.Name), ok
}

// Settled reports whether we are in a channel and have not asked to leave it.
func (c *Core) Settled(name string) bool {
	_, wanted := c.wanted.resolve(name)
	return wanted && c.isIn(name)
}

func (c *Core) isIn(name string) bool { return c.state.Channel(c.wanted.actual(name)) != nil }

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
	channel = Channel{Name: strings.Clone(channel.Name), Key: strings.Clone(channel.Key)}
	if validateChannel(channel) == nil {
		c.wanted.channels[c.wanted.mapping.Fold(channel.Name)] = channel
		c.emit(Wanted{Channel: channel})
	}
}

// unwant removes a channel that is wanted, and its stand-in.
func (c *Core) unwant(channel Channel) {
	if standIn := c.wanted.standIn(channel.Name); standIn != "" {
		c.wanted.unlink(standIn)
		c.emit(Wanted{Channel: Channel{Name: standIn}, Removed: true})
	}
	delete(c.wanted.channels, c.wanted.mapping.Fold(channel.Name))
	c.emit(Wanted{Channel: channel, Removed: true})
}

func (c *Core) onChannelModes(in *incoming) { c.followKey(in.Params[1], in.Params[2:]) }

// followKey keeps the key of a wanted channel current. Servers show * in its
// place to those who may not see it.
func (c *Core) followKey(name string, modes []string) {
	channel, wanted := c.wanted.resolve(name)
	if !wanted || !c.state.Equal(c.wanted.actual(channel.Name), name) {
		return
	}
	for _, change := range c.state.ISupport().ParseModes(modes) {
		switch {
		case change.Mode != 'k':
		case !change.Add:
			c.want(Channel{Name: channel.Name})
		case change.Arg != "" && change.Arg != "*" && change.Arg != "<key>":
			c.want(Channel{Name: channel.Name, Key: change.Arg})
		}
	}
}
