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
	*upstream
	mapping  ircstate.CaseMapping
	channels map[string]Channel
	// A redirect is the channel that the JOIN of a wanted one has led to. It is
	// not wanted in its own right. These hold each by the folded name of the other.
	redirects map[string]redirect
	origins   map[string]string
}

type redirect struct {
	name string
	why  redirectCause
}

type redirectCause uint8

const (
	forwarded redirectCause = iota // the wanted channel keeps us out
	renamed                        // it is the wanted channel, by the server's name for it
)

func (w *wantedSet) load(channels []Channel) {
	// Until a server has given its mapping, only ASCII is sure to merge nothing.
	w.index(ircstate.ASCII, channels)
}

// remap follows a change of the case mapping.
func (w *wantedSet) remap() {
	if mapping := w.state.ISupport().CaseMapping(); mapping != w.mapping {
		w.index(mapping, w.list())
	}
}

func (w *wantedSet) index(mapping ircstate.CaseMapping, channels []Channel) {
	*w = wantedSet{upstream: w.upstream, mapping: mapping, channels: map[string]Channel{}}
	for _, channel := range channels {
		w.channels[mapping.Fold(channel.Name)] = channel
	}
}

func (w *wantedSet) get(name string) (Channel, bool) {
	channel, ok := w.channels[w.mapping.Fold(name)]
	return channel, ok
}

// resolve is like get, but also finds a wanted channel by the name of its redirect.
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

// link makes name the redirect of a wanted channel, unless it is that channel.
func (w *wantedSet) link(wanted, name string, why redirectCause) {
	w.unlink(name)
	if _, ok := w.get(wanted); !ok || w.mapping.Equal(wanted, name) {
		return
	}
	if w.redirects == nil {
		w.redirects, w.origins = map[string]redirect{}, map[string]string{}
	}
	wanted, name = strings.Clone(wanted), strings.Clone(name)
	w.redirects[w.mapping.Fold(wanted)], w.origins[w.mapping.Fold(name)] = redirect{name, why}, wanted
}

// unlink makes name no longer a redirect.
func (w *wantedSet) unlink(name string) {
	key := w.mapping.Fold(name)
	if origin, ok := w.origins[key]; ok {
		delete(w.redirects, w.mapping.Fold(origin))
		delete(w.origins, key)
	}
}

func (w *wantedSet) linked(name string) bool { return w.origins[w.mapping.Fold(name)] != "" }

// redirect returns the redirect of a wanted channel, or "".
func (w *wantedSet) redirect(wanted string) string { return w.redirects[w.mapping.Fold(wanted)].name }

// actual returns the server's name for a wanted channel.
func (w *wantedSet) actual(wanted string) string {
	if s, ok := w.redirects[w.mapping.Fold(wanted)]; ok && s.why == renamed {
		return s.name
	}
	return wanted
}

func (w *wantedSet) listed() []Channel {
	var channels []Channel
	for _, channel := range w.channels {
		actual, redirect := w.actual(channel.Name), w.redirect(channel.Name)
		channels = append(channels, Channel{Name: actual, Key: channel.Key})
		if redirect != "" && redirect != actual {
			channels = append(channels, Channel{Name: redirect})
		}
	}
	return sortedChannels(channels)
}

func (w *wantedSet) find(name string) (string, bool) {
	channel, ok := w.resolve(name)
	if w.linked(name) {
		return w.redirect(channel.Name), ok
	}
	return w.actual(channel.Name), ok
}

func (w *wantedSet) staying(name string) bool {
	_, wanted := w.resolve(name)
	return wanted && w.isIn(name)
}

func (w *wantedSet) isIn(name string) bool { return w.state.Channel(w.actual(name)) != nil }

// want adds a channel or changes its key. It keeps the first spelling, which a
// store may use as its key.
func (w *wantedSet) want(channel Channel) {
	old, ok := w.get(channel.Name)
	if ok && old.Key == channel.Key || !ok && len(w.channels) >= ircstate.MaxChannels {
		return
	}
	if ok {
		channel.Name = old.Name
	}
	channel = Channel{Name: strings.Clone(channel.Name), Key: strings.Clone(channel.Key)}
	if validateChannel(channel) == nil {
		w.channels[w.mapping.Fold(channel.Name)] = channel
		w.emit(Wanted{Channel: channel})
	}
}

// unwant removes a channel that is wanted, and its redirect.
func (w *wantedSet) unwant(channel Channel) {
	if redirect := w.redirect(channel.Name); redirect != "" {
		w.unlink(redirect)
		w.emit(Wanted{Channel: Channel{Name: redirect}, Removed: true})
	}
	delete(w.channels, w.mapping.Fold(channel.Name))
	w.emit(Wanted{Channel: channel, Removed: true})
}

// followKey keeps the key of a wanted channel current. Servers show * in its
// place to those who may not see it.
func (w *wantedSet) followKey(name string, modes []string) {
	channel, wanted := w.resolve(name)
	if !wanted || !w.state.Equal(w.actual(channel.Name), name) {
		return
	}
	for _, change := range w.state.ISupport().ParseModes(modes) {
		switch {
		case change.Mode != 'k':
		case !change.Add:
			w.want(Channel{Name: channel.Name})
		case change.Arg != "" && change.Arg != "*" && change.Arg != "<key>":
			w.want(Channel{Name: channel.Name, Key: change.Arg})
		}
	}
}
