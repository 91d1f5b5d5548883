package engine

import (
	"time"

	"example.com/sluice/batcher"
	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

const (
	// maxAutoWho is the largest channel whose WHO is sent without anyone asking.
	maxAutoWho = 1000

	// whoLife is how long a WHO stands on a server that does not report what changes.
	whoLife = time.Minute

	whoFields = "tcuhsnfar"
	whoToken  = "1"
)

// A survey is what the engine finds out by itself about a channel after joining it.
type survey struct {
	modes, who *request // while queued or in flight
	whoEnded   time.Time
	begun      bool // the first NAMES has ended
}

// Who makes sure that the state describes every member of a channel that we
// are in. It returns zero if it does already. Otherwise [Done] will report the
// returned request, which all who ask meanwhile share.
func (c *Core) Who(channel *ircstate.Channel) RequestID {
	s := c.surveyOf(channel)
	if s.who == nil {
		if c.described(channel, s) {
			return 0
		}
		c.queueWho(channel, s)
	}
	return c.await(s.who)
}

// Modes makes sure that the state holds the modes of a channel that we are in,
// in the manner of [Core.Who].
func (c *Core) Modes(channel *ircstate.Channel) RequestID {
	s := c.surveyOf(channel)
	if s.modes == nil {
		if _, known := channel.Modes(); known {
			return 0
		}
		c.queueModes(channel, s)
	}
	return c.await(s.modes)
}

func (c *Core) surveyOf(channel *ircstate.Channel) *survey {
	s := c.surveys[channel]
	if s == nil {
		s = &survey{}
		c.surveys[channel] = s
	}
	return s
}

func (c *Core) endSurvey(channel *ircstate.Channel) { delete(c.surveys, channel) }

func (c *Core) described(channel *ircstate.Channel, s *survey) bool {
	if s.whoEnded.IsZero() || !c.HasCap("away-notify") && c.now.Sub(s.whoEnded) >= whoLife {
		return false
	}
	for member := range channel.Members() {
		if _, known := member.Realname(); !known {
			return false
		}
	}
	return true
}

func (c *Core) onChannelInfo(in *incoming) {
	if channel := c.state.Channel(in.Params[1]); channel != nil && !channel.Synced() {
		in.hidden = true
	}
}

func (c *Core) onNamesEnd(in *incoming) {
	in.hidden = true
	channel := c.state.Channel(in.Params[1])
	if channel == nil {
		return
	}
	wanted := c.joinListed(channel.Name())
	s := c.surveyOf(channel)
	if s.begun {
		return
	}
	s.begun = true
	c.emit(Synced{Channel: channel.Name(), Wanted: wanted})
	if c.family.NoQueries {
		return
	}
	if s.modes == nil {
		c.queueModes(channel, s)
	}
	if channel.Len() > maxAutoWho {
		c.cache.MatchSavedMembers(channel)
	} else if s.who == nil {
		c.queueWho(channel, s)
	}
}

func (c *Core) queueModes(channel *ircstate.Channel, s *survey) {
	s.modes = c.ownRequest(wire.New("MODE", channel.Name()))
	s.modes.needed = func() bool { return c.surveys[channel] == s }
	s.modes.onDone = func(error) { s.modes = nil }
	c.addChore(s.modes)
}

func (c *Core) queueWho(channel *ircstate.Channel, s *survey) {
	query := batcher.Query{Mask: channel.Name()}
	if c.state.ISupport().Has("WHOX") {
		query.Fields, query.Token = whoFields, whoToken
	}
	s.who = c.ownRequest(query.Command())
	s.who.needed = func() bool { return c.surveys[channel] == s }
	s.who.onDone = func(err error) {
		s.who = nil
		if err == nil {
			s.whoEnded = c.now
		}
	}
	c.addChore(s.who)
}

func (c *Core) applyWho(batches []batcher.Batch) {
	for _, b := range batches {
		people := c.state.ApplyWho(b.Channel, b.Rows)
		if len(people) == 0 {
			continue
		}
		nicks := make([]string, len(people))
		for i, p := range people {
			nicks[i] = p.Name()
		}
		c.emit(WhoApplied{Channel: b.Channel, Nicks: nicks})
		for _, p := range people {
			c.cache.MatchSaved(p)
		}
	}
}
