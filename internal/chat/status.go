package chat

import (
	"strconv"
	"strings"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

const (
	// Sluice is asked for its lag and queue at most every statusEvery, or every busyStatusEvery while commands wait.
	statusEvery     = 10 * time.Second
	busyStatusEvery = time.Second
)

// A State is what a status line shows of the user in one buffer.
type State struct {
	// Prefix is that of our highest rank in the channel, if we have one.
	Prefix                  string
	UserModes, ChannelModes string
	Away                    bool
	Lag                     time.Duration
	// Queued counts the commands that wait to be sent.
	Queued int
}

// Status follows a network's lag and queue. Through Sluice, they include the bouncer's own.
type Status struct {
	network *Network
	lag     time.Duration
	queued  int
	askedAt time.Time
	asking  bool
	again   timer
}

// Of returns the state in b. Call it for each frame: it keeps the figures
// fresh for as long as anything happens, and does nothing in an idle client.
func (s *Status) Of(b *Buffer) State {
	state := withCore(s.network.conn, func(core *engine.Core) State { return stateOf(core, b.Name) })
	state.Lag, state.Queued = state.Lag+s.lag, state.Queued+s.queued
	every := statusEvery
	if state.Queued > 0 || len(b.Outbox.pending) > 0 {
		every = busyStatusEvery
		if !s.again.pending() && s.network.ready {
			s.again.reset(s.network.client.Loop, every, func() {}) // it causes a frame
		}
	}
	if time.Since(s.askedAt) >= every {
		s.ask()
	}
	return state
}

func stateOf(core *engine.Core, buffer string) State {
	self := core.State().Self()
	state := State{Away: self.Away(), Lag: core.Lag(), Queued: core.Queued()}
	if modes := strings.TrimPrefix(core.State().UserModes(), "+"); modes != "" {
		state.UserModes = "+" + modes
	}
	if channel := core.State().Channel(buffer); channel != nil {
		if member, in := channel.Member(self); in && member.Prefixes != "" {
			state.Prefix = member.Prefixes[:1]
		}
		// The parameters are left out, since one may be the key.
		if modes, _ := channel.Modes(); len(modes) > 0 && modes[0] != "+" {
			state.ChannelModes = modes[0]
		}
	}
	return state
}

func (s *Status) ask() {
	n := s.network
	if !n.viaSluice || !n.ready || n.unbound() || s.asking {
		return
	}
	s.askedAt, s.asking = time.Now(), true
	n.conn.query(wire.New("SLUICE", "STATUS"), func(replies []engine.Message, _ error) {
		s.lag, s.queued, s.asking = 0, 0, false
		for _, m := range replies {
			if m.Command == "SLUICE" && len(m.Params) >= 3 {
				millis, _ := strconv.Atoi(m.Params[1])
				s.lag = time.Duration(millis) * time.Millisecond
				s.queued, _ = strconv.Atoi(m.Params[2])
			}
		}
	})
}
