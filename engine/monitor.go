package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

const (
	// MaxMonitored bounds the nicks that are monitored on one network.
	MaxMonitored = 1000

	// pollEvery is how often ISON asks about the nicks that MONITOR does not cover.
	pollEvery = time.Minute
)

// monitored is a nick that callers have asked about. What is known of it
// outlives a connection, so that a reconnect repeats no news.
type monitored struct {
	Presence
	known bool
	users int
}

// A monitor follows who is online, by MONITOR or else by polling with ISON.
type monitor struct {
	*upstream
	requests *requestQueues
	watched  map[string]*monitored // by nick, folded as ASCII

	monitorState
}

// monitorState is a monitor's state for one connection.
type monitorState struct {
	// ownNick is the nick that we want back, if any, and onFree is called when its holder leaves.
	ownNick string
	onFree  func()

	started bool
	// listed holds the nicks on the server's MONITOR list, by key.
	listed map[string]string
	// full is set once the server has refused a nick.
	full    bool
	pollAt  time.Time
	polling int // ISONs that are queued or in flight
}

func (mon *monitor) add(nicks ...string) error {
	if err := validateNicks(nicks); err != nil {
		return err
	}
	added := map[string]bool{}
	for _, nick := range nicks {
		if key := ircstate.ASCII.Fold(nick); mon.watched[key] == nil {
			added[key] = true
		}
	}
	if len(mon.watched)+len(added) > MaxMonitored {
		return fmt.Errorf("no more than %d nicks can be monitored", MaxMonitored)
	}
	mon.count(nicks, 1)
	return nil
}

func (mon *monitor) presence(nick string) (Presence, bool) {
	if m := mon.watched[ircstate.ASCII.Fold(nick)]; m != nil {
		return m.Presence, m.known
	}
	return Presence{}, false
}

// count changes how many callers monitor each nick.
func (mon *monitor) count(nicks []string, change int) {
	for _, nick := range nicks {
		key := ircstate.ASCII.Fold(nick)
		m := mon.watched[key]
		if m == nil {
			m = &monitored{Presence: Presence{Nick: strings.Clone(nick)}}
			mon.watched[key] = m
		}
		m.users += change
		if m.users <= 0 {
			delete(mon.watched, key)
		}
	}
	mon.sync()
}

func (mon *monitor) start() {
	mon.started, mon.listed = true, map[string]string{}
	mon.sync()
}

// sync brings the server's list into line with what is wanted.
func (mon *monitor) sync() {
	if !mon.started {
		return
	}
	listed, support := mon.listed, mon.state.ISupport()
	own := ircstate.ASCII.Fold(mon.ownNick)
	var added, removed []string
	for _, key := range slices.Sorted(maps.Keys(listed)) {
		if mon.watched[key] == nil && key != own {
			removed, mon.full = append(removed, listed[key]), false
			delete(listed, key)
		}
	}
	for _, key := range slices.Insert(slices.Sorted(maps.Keys(mon.watched)), 0, own) {
		nick, m := mon.ownNick, mon.watched[key]
		if m != nil {
			nick = m.Nick
		}
		switch {
		case key == "" || listed[key] != "":
		case support.Has("MONITOR") && !mon.full && len(listed) < support.Int("MONITOR", MaxMonitored+1):
			added, listed[key] = append(added, nick), nick
		case mon.pollAt.IsZero() || m != nil && !m.known:
			mon.pollAt = mon.now.Add(time.Second)
		}
	}
	mon.changeList("-", removed)
	mon.changeList("+", added)
}

func (mon *monitor) changeList(sign string, nicks []string) {
	for group := range wire.Pack(slices.Values(nicks), wire.ListWidth, mon.state.ISupport().MaxTargets("MONITOR")) {
		mon.requests.addBackground(internalRequest(wire.New("MONITOR", sign, strings.Join(group, ","))))
	}
}

func (mon *monitor) onFull(in *incoming) {
	in.hidden, mon.full = true, true
	for nick := range strings.SplitSeq(in.Params[2], ",") {
		delete(mon.listed, ircstate.ASCII.Fold(nick))
	}
	mon.sync()
}

func (mon *monitor) onStatus(in *incoming) {
	in.hidden = true
	online := in.Command == irc.RPL_MONONLINE
	for mask := range strings.SplitSeq(in.Params[1], ",") {
		nick, _, _ := strings.Cut(mask, "!")
		mon.notePresence(nick, mask, online)
		if !online && mon.ownNick != "" && mon.state.Equal(nick, mon.ownNick) {
			mon.onFree()
		}
	}
}

func (mon *monitor) notePresence(nick, mask string, online bool) {
	m := mon.watched[ircstate.ASCII.Fold(nick)]
	if m == nil && mon.state.ISupport().CaseMapping() != ircstate.ASCII {
		for _, other := range mon.watched {
			if mon.state.Equal(other.Nick, nick) {
				m = other
			}
		}
	}
	if m != nil && (!m.known || m.Online != online) {
		m.known, m.Online, m.Mask = true, online, strings.Clone(mask)
		mon.emit(m.Presence)
	}
}

func (mon *monitor) tick() {
	if !mon.due(mon.pollAt) {
		return
	}
	var nicks []string
	for _, key := range slices.Sorted(maps.Keys(mon.watched)) {
		if mon.listed[key] == "" {
			nicks = append(nicks, mon.watched[key].Nick)
		}
	}
	mon.pollAt = time.Time{}
	if len(nicks) > 0 {
		mon.pollAt = mon.now.Add(pollEvery)
	}
	if mon.polling == 0 {
		for group := range wire.Pack(slices.Values(nicks), wire.ListWidth, 0) {
			mon.poll(slices.Clone(group))
		}
	}
}

func (mon *monitor) poll(nicks []string) {
	r := internalRequest(wire.New("ISON", strings.Join(nicks, " ")))
	r.onReply = func(m *ircmsg.Message) bool {
		if m.Command == irc.RPL_ISON {
			online := strings.Fields(wire.Param(m, 1))
			for _, nick := range nicks {
				mon.notePresence(nick, nick, slices.ContainsFunc(online, func(other string) bool { return mon.state.Equal(nick, other) }))
			}
		}
		return true
	}
	r.onDone = func(error) { mon.polling-- }
	mon.polling++
	mon.requests.addBackground(r)
}

// watchOwn has onFree called whenever nick goes offline. An empty nick ends that.
func (mon *monitor) watchOwn(nick string, onFree func()) {
	mon.ownNick, mon.onFree = nick, onFree
	mon.sync()
}

// A monitorSnapshot is a monitor's part of a [snapshot].
type monitorSnapshot struct {
	Known  []Presence
	Listed map[string]string
	Full   bool
	PollAt time.Time
}

func (mon *monitor) snapshot() monitorSnapshot {
	s := monitorSnapshot{Listed: mon.listed, Full: mon.full, PollAt: mon.pollAt}
	for _, key := range slices.Sorted(maps.Keys(mon.watched)) {
		if m := mon.watched[key]; m.known {
			s.Known = append(s.Known, m.Presence)
		}
	}
	return s
}

func (mon *monitor) restore(s monitorSnapshot) {
	for _, presence := range s.Known {
		if m := mon.watched[ircstate.ASCII.Fold(presence.Nick)]; m != nil {
			m.Presence, m.known = presence, true
		}
	}
	mon.started, mon.listed, mon.full, mon.pollAt = true, map[string]string{}, s.Full, s.PollAt
	maps.Copy(mon.listed, s.Listed)
	mon.sync()
}
