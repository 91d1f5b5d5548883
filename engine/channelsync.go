package engine

import (
	"time"

	"example.com/sluice/batcher"
	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

const (
	// maxAutoWho is the largest channel whose WHO is sent without anyone asking.
	maxAutoWho = 1000

	// whoLifetime is how long a WHO stands on a server that does not report what changes.
	whoLifetime = time.Minute

	whoFields = "tcuhsnfar"
	whoToken  = "1"
)

// A channelSync asks for the modes and the WHO of each channel that we join,
// and applies the rows of a WHO as one change.
type channelSync struct {
	*upstream
	requests *requestQueues
	joiner   *joiner
	cache    *metadata.Cache

	batcher  *batcher.Batcher
	channels map[*ircstate.Channel]*channelQueries
}

func (cs *channelSync) reset() {
	cs.batcher, cs.channels = batcher.New(cs.state.State), map[*ircstate.Channel]*channelQueries{}
}

// channelQueries is how far the queries about one channel have come.
type channelQueries struct {
	modes, who *request // while queued or in flight
	whoEnded   time.Time
	begun      bool // the first NAMES has ended
}

func (cs *channelSync) ensureWho(channel *ircstate.Channel) RequestID {
	if channel == nil {
		return 0
	}
	s := cs.queriesOf(channel)
	if s.who == nil {
		if cs.described(channel, s) {
			return 0
		}
		cs.queueWho(channel, s)
	}
	return cs.requests.await(s.who)
}

func (cs *channelSync) ensureModes(channel *ircstate.Channel) RequestID {
	if channel == nil {
		return 0
	}
	s := cs.queriesOf(channel)
	if s.modes == nil {
		if _, known := channel.Modes(); known {
			return 0
		}
		cs.queueModes(channel, s)
	}
	return cs.requests.await(s.modes)
}

func (cs *channelSync) queriesOf(channel *ircstate.Channel) *channelQueries {
	s := cs.channels[channel]
	if s == nil {
		s = &channelQueries{}
		cs.channels[channel] = s
	}
	return s
}

func (cs *channelSync) forget(channel *ircstate.Channel) { delete(cs.channels, channel) }

func (cs *channelSync) described(channel *ircstate.Channel, s *channelQueries) bool {
	if s.whoEnded.IsZero() || !cs.HasCap("away-notify") && cs.now.Sub(s.whoEnded) >= whoLifetime {
		return false
	}
	for member := range channel.Members() {
		if _, known := member.Realname(); !known {
			return false
		}
	}
	return true
}

func (cs *channelSync) onChannelInfo(in *incoming) {
	if channel := cs.state.Channel(in.Params[1]); channel != nil && !channel.Synced() {
		in.hidden = true
	}
}

func (cs *channelSync) onNamesEnd(in *incoming) {
	in.hidden = true
	channel := cs.state.Channel(in.Params[1])
	if channel == nil {
		return
	}
	wanted := cs.joiner.listed(channel.Name())
	s := cs.queriesOf(channel)
	if s.begun {
		return
	}
	s.begun = true
	cs.emit(Synced{Channel: channel.Name(), Wanted: wanted})
	if cs.family.NoQueries {
		return
	}
	if s.modes == nil {
		cs.queueModes(channel, s)
	}
	if channel.Len() > maxAutoWho {
		cs.cache.MatchSavedMembers(channel)
	} else if s.who == nil {
		cs.queueWho(channel, s)
	}
}

func (cs *channelSync) queueModes(channel *ircstate.Channel, s *channelQueries) {
	s.modes = internalRequest(wire.New("MODE", channel.Name()))
	s.modes.needed = func() bool { return cs.channels[channel] == s }
	s.modes.onDone = func(error) { s.modes = nil }
	cs.requests.addBackground(s.modes)
}

func (cs *channelSync) queueWho(channel *ircstate.Channel, s *channelQueries) {
	query := batcher.Query{Mask: channel.Name()}
	if cs.state.ISupport().Has("WHOX") {
		query.Fields, query.Token = whoFields, whoToken
	}
	s.who = internalRequest(query.Command())
	s.who.needed = func() bool { return cs.channels[channel] == s }
	s.who.onDone = func(err error) {
		s.who = nil
		if err == nil {
			s.whoEnded = cs.now
		}
	}
	cs.requests.addBackground(s.who)
}

func (cs *channelSync) applyWho(batches []batcher.Batch) {
	for _, b := range batches {
		people := cs.state.ApplyWho(b.Channel, b.Rows)
		if len(people) == 0 {
			continue
		}
		nicks := make([]string, len(people))
		for i, p := range people {
			nicks[i] = p.Name()
		}
		cs.emit(WhoApplied{Channel: b.Channel, Nicks: nicks})
		for _, p := range people {
			cs.cache.MatchSaved(p)
		}
	}
}

// A queriesSnapshot is one channel's part of a [snapshot].
type queriesSnapshot struct {
	WhoEnded         time.Time
	AskModes, AskWho bool
}

func (cs *channelSync) snapshot(pending []*pendingCommand) map[string]queriesSnapshot {
	byName := map[string]queriesSnapshot{}
	for channel, s := range cs.channels {
		byName[channel.Name()] = queriesSnapshot{s.whoEnded, s.modes != nil, s.who != nil}
	}
	// The rows that the batcher holds are not in a snapshot, so a caller's WHO is repeated too.
	for _, cmd := range pending {
		if channel := cs.state.Channel(cmd.subject); cmd.command == "WHO" && cmd.read && channel != nil {
			s := byName[channel.Name()]
			s.AskWho = true
			byName[channel.Name()] = s
		}
	}
	return byName
}

func (cs *channelSync) restore(byName map[string]queriesSnapshot) {
	for _, channel := range cs.state.Channels() {
		s, saved := cs.queriesOf(channel), byName[channel.Name()]
		s.begun, s.whoEnded = channel.Synced(), saved.WhoEnded
		if saved.AskModes {
			cs.queueModes(channel, s)
		}
		if saved.AskWho {
			cs.queueWho(channel, s)
		}
	}
}
