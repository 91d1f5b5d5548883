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

type monitorState struct {
	started bool
	// listed holds the nicks on the server's MONITOR list, by key.
	listed map[string]string
	// full is set once the server has refused a nick.
	full    bool
	pollAt  time.Time
	polling int // ISONs that are queued or in flight
}

// Monitor has [Presence] report on nicks, until as many calls of
// [Core.Unmonitor] have named them. Where the server lacks MONITOR, or its list
// is full, they are polled by ISON once a minute.
func (c *Core) Monitor(nicks ...string) error {
	if err := validateNicks(nicks); err != nil {
		return err
	}
	added := map[string]bool{}
	for _, nick := range nicks {
		if key := ircstate.ASCII.Fold(nick); c.monitored[key] == nil {
			added[key] = true
		}
	}
	if len(c.monitored)+len(added) > MaxMonitored {
		return fmt.Errorf("no more than %d nicks can be monitored", MaxMonitored)
	}
	c.countMonitors(nicks, 1)
	return nil
}

// Unmonitor undoes one [Core.Monitor] of each nick.
func (c *Core) Unmonitor(nicks ...string) { c.countMonitors(nicks, -1) }

// Presence returns the last news of a monitored nick, if there has been any.
func (c *Core) Presence(nick string) (Presence, bool) {
	if m := c.monitored[ircstate.ASCII.Fold(nick)]; m != nil {
		return m.Presence, m.known
	}
	return Presence{}, false
}

// countMonitors changes how many callers monitor each nick.
func (c *Core) countMonitors(nicks []string, change int) {
	for _, nick := range nicks {
		key := ircstate.ASCII.Fold(nick)
		m := c.monitored[key]
		if m == nil {
			m = &monitored{Presence: Presence{Nick: strings.Clone(nick)}}
			c.monitored[key] = m
		}
		m.users += change
		if m.users <= 0 {
			delete(c.monitored, key)
		}
	}
	c.syncMonitor()
}

func (c *Core) startMonitor() {
	c.monitor = monitorState{started: true, listed: map[string]string{}}
	c.syncMonitor()
}

// syncMonitor brings the server's list into line with what is wanted.
func (c *Core) syncMonitor() {
	if !c.monitor.started {
		return
	}
	listed, support := c.monitor.listed, c.state.ISupport()
	own := ircstate.ASCII.Fold(c.nick.monitored)
	var added, removed []string
	for _, key := range slices.Sorted(maps.Keys(listed)) {
		if c.monitored[key] == nil && key != own {
			removed, c.monitor.full = append(removed, listed[key]), false
			delete(listed, key)
		}
	}
	for _, key := range slices.Insert(slices.Sorted(maps.Keys(c.monitored)), 0, own) {
		nick, m := c.nick.monitored, c.monitored[key]
		if m != nil {
			nick = m.Nick
		}
		switch {
		case key == "" || listed[key] != "":
		case support.Has("MONITOR") && !c.monitor.full && len(listed) < support.Int("MONITOR", MaxMonitored+1):
			added, listed[key] = append(added, nick), nick
		case c.monitor.pollAt.IsZero() || m != nil && !m.known:
			c.monitor.pollAt = c.now.Add(time.Second)
		}
	}
	c.changeList("-", removed)
	c.changeList("+", added)
}

func (c *Core) changeList(sign string, nicks []string) {
	for group := range wire.Pack(slices.Values(nicks), wire.ListWidth, c.state.ISupport().MaxTargets("MONITOR")) {
		c.addChore(c.ownRequest(wire.New("MONITOR", sign, strings.Join(group, ","))))
	}
}

func (c *Core) onMonitorFull(in *incoming) {
	in.hidden, c.monitor.full = true, true
	for nick := range strings.SplitSeq(in.Params[2], ",") {
		delete(c.monitor.listed, ircstate.ASCII.Fold(nick))
	}
	c.syncMonitor()
}

func (c *Core) onMonitor(in *incoming) {
	in.hidden = true
	online := in.Command == irc.RPL_MONONLINE
	for mask := range strings.SplitSeq(in.Params[1], ",") {
		nick, _, _ := strings.Cut(mask, "!")
		c.notePresence(nick, mask, online)
		if !online && c.nick.monitored != "" && c.state.Equal(nick, c.nick.monitored) {
			c.regain()
		}
	}
}

func (c *Core) notePresence(nick, mask string, online bool) {
	m := c.monitored[ircstate.ASCII.Fold(nick)]
	if m == nil && c.state.ISupport().CaseMapping() != ircstate.ASCII {
		for _, other := range c.monitored {
			if c.state.Equal(other.Nick, nick) {
				m = other
			}
		}
	}
	if m != nil && (!m.known || m.Online != online) {
		m.known, m.Online, m.Mask = true, online, strings.Clone(mask)
		c.emit(m.Presence)
	}
}

func (c *Core) tickMonitor() {
	if !c.due(c.monitor.pollAt) {
		return
	}
	var nicks []string
	for _, key := range slices.Sorted(maps.Keys(c.monitored)) {
		if c.monitor.listed[key] == "" {
			nicks = append(nicks, c.monitored[key].Nick)
		}
	}
	c.monitor.pollAt = time.Time{}
	if len(nicks) > 0 {
		c.monitor.pollAt = c.now.Add(pollEvery)
	}
	if c.monitor.polling == 0 {
		for group := range wire.Pack(slices.Values(nicks), wire.ListWidth, 0) {
			c.poll(slices.Clone(group))
		}
	}
}

func (c *Core) poll(nicks []string) {
	r := c.ownRequest(wire.New("ISON", strings.Join(nicks, " ")))
	r.onReply = func(m *ircmsg.Message) bool {
		if m.Command == irc.RPL_ISON {
			online := strings.Fields(wire.Param(m, 1))
			for _, nick := range nicks {
				c.notePresence(nick, nick, slices.ContainsFunc(online, func(other string) bool { return c.state.Equal(nick, other) }))
			}
		}
		return true
	}
	r.onDone = func(error) { c.monitor.polling-- }
	c.monitor.polling++
	c.addChore(r)
}
