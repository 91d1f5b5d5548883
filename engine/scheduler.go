package engine

import (
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/wire"
	"example.com/sluice/metadata"
)

const (
	// The window is what the server may have of ours and not yet have read.
	// Staying within it keeps us under every known server's limit on unread
	// input, keeps a PONG from waiting long behind a paste, and leaves the rest
	// of the paste with us, where it can be cancelled.
	windowLines = 4
	windowBytes = 1024
	// openWindow is the window on a server that has promised not to drop us.
	openWindow = 256

	// fenceDelay is how long a line that may succeed silently waits for some
	// other reply to confirm it, before a PING does.
	fenceDelay = 3 * time.Second

	// A reply slower than slowReply makes background work rest for twice as
	// long as the reply took, up to maxRest. Each prompt one halves the rest.
	slowReply = 250 * time.Millisecond
	maxRest   = 10 * time.Second

	pingPrefix = "sluice-"
)

// A lane is a kind of work. PONG and registration need none: they go at once.
type lane uint8

const (
	userLane  lane = iota
	setupLane      // the subscription and the joins, which go ahead of the user
	fenceLane
	probeLane
	choreLane // background queries, one at a time
	dripLane  // metadata lookups, one at a time
	idle
)

// pace is the scheduler's state for one connection.
type pace struct {
	allowance allowance // nil until registration ends
	// registration holds what was sent before the allowance was known.
	registration []charge
	// unlimited is set if the server has promised never to drop us for sending.
	unlimited bool
	probes    int // PINGs still to send; see probe

	setup, chores queue
	deferred      []deferral

	rest       time.Duration
	restUntil  time.Time
	nextLookup time.Time
	// The last background work: when it went, and its lane, so that the two take turns.
	lastSpare time.Time
	lastLane  lane
}

func (c *Core) addSetup(r *request) {
	r.lane = setupLane
	c.pace.setup.push(r)
}

func (c *Core) addChore(r *request) bool {
	r.lane = choreLane
	ok := c.pace.chores.push(r)
	if ok && r.id != 0 {
		c.pace.chores.promote(r)
	}
	return ok
}

// pump sends all that may be sent now.
func (c *Core) pump() {
	for {
		next, at := c.plan()
		if next == idle || at.After(c.now) {
			return
		}
		switch next {
		case setupLane:
			c.sendFrom(&c.pace.setup)
		case userLane:
			c.sendFrom(&c.queue)
		case choreLane:
			c.pace.lastLane, c.pace.lastSpare = next, c.now
			c.sendFrom(&c.pace.chores)
		case dripLane:
			c.pace.lastLane, c.pace.lastSpare = next, c.now
			c.lookUp()
		case fenceLane:
			c.ping(fenceLane, nil)
		case probeLane:
			c.probe()
		case idle:
		}
	}
}

// A load sums up the lines in flight.
type load struct {
	lines, bytes int // that the server has not read
	busy         [idle]bool
	// fenceAt is when a fence is needed at the latest, or zero if the last
	// line will be answered without one.
	fenceAt time.Time
}

func (c *Core) load() load {
	var l load
	for _, f := range c.flights {
		l.busy[f.request.lane] = true
		if !f.read && f.request.lane != fenceLane {
			l.lines++
			l.bytes += f.size
		}
		switch {
		case !f.awaitsFence():
			l.fenceAt = time.Time{}
		case f.shape.fence == eagerFence, f.request.urgent:
			l.fenceAt = f.sent
		case l.fenceAt.IsZero():
			l.fenceAt = f.sent.Add(fenceDelay)
		}
	}
	// Empty a full window now, so that the user's next line need not wait for that.
	if l.lines >= windowLines && !l.fenceAt.IsZero() && !c.pace.unlimited && !c.HasCap("echo-message") {
		l.fenceAt = c.now
	}
	return l
}

// plan returns what is to be sent next and from when, or idle and the zero
// time if nothing can be until the server answers or there is more to do.
func (c *Core) plan() (lane, time.Time) {
	if c.phase != ready || c.err != nil || !c.link.quitBy.IsZero() {
		return idle, time.Time{}
	}
	l := c.load()
	if c.due(l.fenceAt) {
		return fenceLane, c.pace.allowance.nextUser(c.now, fenceCharge)
	}
	next, at := c.planWork(l)
	if !l.fenceAt.IsZero() && (next == idle || l.fenceAt.Before(at)) {
		return fenceLane, l.fenceAt
	}
	return next, at
}

func (c *Core) planWork(l load) (lane, time.Time) {
	next, r := setupLane, c.pace.setup.head()
	if r == nil {
		next, r = userLane, c.queue.head()
	}
	if r == nil {
		return c.planBackground(l)
	}
	cost := charge{command: r.lines[0].Command, bytes: c.firstSize(&r.lines[0])}
	switch {
	case c.pace.unlimited && l.lines < openWindow, l.lines == 0, l.lines < windowLines && l.bytes+cost.bytes <= windowBytes:
		return next, c.pace.allowance.nextUser(c.now, cost)
	case l.fenceAt.IsZero(), c.HasCap("echo-message"):
		return idle, time.Time{} // a reply is on its way
	default:
		return fenceLane, c.pace.allowance.nextUser(c.now, fenceCharge)
	}
}

func (c *Core) planBackground(l load) (lane, time.Time) {
	p := &c.pace
	if l.busy[probeLane] {
		return idle, time.Time{}
	}
	if p.probes > 0 {
		return probeLane, c.now
	}
	chore := p.chores.head() != nil && !l.busy[choreLane]
	lookup := c.cache.Waiting() > 0 && !l.busy[dripLane]
	if !chore && !lookup || l.lines >= windowLines-1 && !p.unlimited {
		return idle, time.Time{}
	}
	at := later(p.allowance.nextSpare(c.now, p.lastSpare), p.restUntil)
	if lookup && (!chore || p.lastLane == choreLane && !p.nextLookup.After(at)) {
		return dripLane, later(at, p.nextLookup)
	}
	return choreLane, at
}

// sendFrom sends the next line of the request at the head of q.
func (c *Core) sendFrom(q *queue) {
	r := q.head()
	var err error
	switch {
	case r.needed != nil && !r.needed():
		err = ErrCancelled
	case r.command.Command == "METADATA" && c.cache.Dialect() == metadata.None:
		err = metadata.ErrUnsupported
	default:
		r.lines, err = c.shorten(r.lines)
	}
	if err != nil || len(r.lines) == 1 {
		q.pop()
	}
	if err != nil {
		c.abandon(r, err)
		return
	}
	if r.onSend != nil {
		r.onSend()
		r.onSend = nil
	}
	c.launch(r)
}

func (c *Core) ping(l lane, onDone func(error)) {
	r := c.ownRequest(wire.New("PING", pingPrefix+c.newLabel()))
	r.lane, r.onDone = l, onDone
	c.launch(r)
}

// measure takes the first reply to f as a sign of how loaded the server is with us.
func (c *Core) measure(f *flight) {
	p := &c.pace
	if f.request.lane != choreLane && f.request.lane != dripLane {
		return
	}
	switch took := c.now.Sub(f.sent); {
	case took > slowReply:
		p.rest = min(2*took, maxRest)
	case p.rest/2 < metadata.Interval:
		p.rest = 0
	default:
		p.rest /= 2
	}
	p.restUntil = c.now.Add(p.rest)
}

// spend counts a line that has gone against the server's allowance.
func (c *Core) spend(m *ircmsg.Message, size int) {
	body := bodyLen(m)
	cost := charge{command: m.Command, bytes: body, tagBytes: max(size-body, 0), at: c.now}
	switch p := &c.pace; {
	case p.allowance != nil:
		p.allowance.spend(cost)
	case len(p.registration) < maxCapabilities:
		p.registration = append(p.registration, cost)
	}
}
