package engine

import (
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/flood"
	"example.com/sluice/internal/quirks"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

const (
	// The window is what the server may have of ours and not yet have read:
	// windowLines, and [quirks.MaxUnread] bytes. Staying within it keeps us under
	// every known server's limit on unread input, keeps a PONG from waiting long
	// behind a paste, and leaves the rest of the paste with us, where it can be cancelled.
	windowLines = 4
	// openWindow is the window on a server that has promised not to drop us.
	openWindow = 256

	// fenceDelay is how long a line that may succeed silently waits for some
	// other reply to confirm it, before a PING does.
	fenceDelay = 3 * time.Second
	// echoDelay is how long the PING that confirms a message may wait, if the
	// user's next line is due by then and can share it.
	echoDelay = 1500 * time.Millisecond
	// labelPatience is how long a labelled line goes unanswered before a PING
	// finds out whether the server has ignored its label.
	labelPatience = 10 * time.Second

	// A reply slower than slowReply makes background work rest for twice as
	// long as the reply took, up to maxRest. Each prompt one halves the rest.
	slowReply = 250 * time.Millisecond
	maxRest   = 10 * time.Second
)

// A lane is a kind of work. PONG and registration need none: they go at once.
type lane uint8

const (
	userLane  lane = iota
	setupLane      // the subscription, the login and the on-connect lines, which go ahead of the user
	joinLane       // the wanted channels, one group at a time
	fenceLane
	probeLane
	choreLane // background queries, one at a time
	dripLane  // metadata lookups, one at a time
	idle
)

// pace is the scheduler's state for one connection.
type pace struct {
	model *flood.Model // nil until registration ends
	// registration holds what was sent before the model was known.
	registration []sentLine
	// backlog is nil unless the server may be ignoring PING. It stands in for the
	// window from firstAssumed, when we first assumed that a PING was read.
	backlog      *flood.Backlog
	firstAssumed time.Time
	// unlimited is set if the server has promised never to drop us for sending.
	unlimited bool
	probes    int // PINGs still to send; see probe
	targets   targetState

	setup, chores queue

	// lastForeground lets the joins and the user's commands take turns.
	lastForeground lane

	rest       time.Duration
	restUntil  time.Time
	nextLookup time.Time
	// The last background work: when it went, and its lane, so that the two take turns.
	lastSpare time.Time
	lastLane  lane
}

func (p *pace) noteTurn(l lane, now time.Time) {
	switch l {
	case choreLane, dripLane:
		p.lastLane, p.lastSpare = l, now
	case userLane, joinLane:
		p.lastForeground = l
	default:
	}
}

type sentLine struct {
	flood.Line
	at time.Time
}

// A step is something to send, and from when.
type step struct {
	lane    lane
	request *request // if the lane has a queue
	at      time.Time
}

var noStep = step{lane: idle}

// or returns the earlier of two steps, and s if they tie.
func (s step) or(other step) step {
	if s.lane == idle || other.lane != idle && other.at.Before(s.at) {
		return other
	}
	return s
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

// queueOf returns nil for a lane whose requests are made as they are sent.
func (c *Core) queueOf(l lane) *queue {
	switch l {
	case userLane:
		return &c.queue
	case setupLane:
		return &c.pace.setup
	case choreLane:
		return &c.pace.chores
	default:
		return nil
	}
}

// pump sends all that may be sent now.
func (c *Core) pump() {
	for {
		next := c.plan()
		if next.lane == idle || next.at.After(c.now) {
			return
		}
		c.pace.noteTurn(next.lane, c.now)
		switch next.lane {
		case joinLane:
			c.sendJoins()
		case dripLane:
			c.lookUp()
		case fenceLane:
			c.ping(fenceLane, nil)
		case probeLane:
			c.probe()
		default:
			c.sendNext(next.request)
		}
	}
}

// A load sums up the lines in flight.
type load struct {
	// These count what the server has not read. A fence takes bytes, and no line of the window.
	lines, bytes int
	busy         [idle]bool
	// fenceAt is when a fence is needed at the latest, or zero if the last
	// line will be answered without one.
	fenceAt time.Time
	// unechoed is set if the echo of a message waits for that fence.
	unechoed bool
}

func (c *Core) load() load {
	var l load
	for _, f := range c.flights {
		l.busy[f.request.lane] = true
		if !f.read {
			l.bytes += f.size
		}
		if !f.read && f.request.lane != fenceLane {
			l.lines++
		}
		switch {
		case f.label != "" && f.shape.fence != noFence && !f.read && !c.cfg.Recorded:
			l.fenceAt = f.deadline.Add(labelPatience - c.replyTimeout())
		case !f.awaitsFence():
			l.fenceAt, l.unechoed = time.Time{}, false
		case f.shape.fence == eagerFence, f.request.urgent, f.throttled != nil:
			l.fenceAt = f.sent
		default:
			l.fenceAt, l.unechoed = sooner(l.fenceAt, f.sent.Add(fenceDelay)), l.unechoed || f.needsEcho
		}
	}
	return l
}

// plan returns what is to be sent next, or noStep if nothing can be until the
// server answers or there is more to do.
func (c *Core) plan() step {
	if c.phase != ready || c.err != nil || !c.link.quitBy.IsZero() {
		return noStep
	}
	l := c.load()
	work, waiting := c.planForeground(l)
	// The messages that go while one fence is in flight share the next.
	if l.unechoed && !l.busy[fenceLane] && (work.lane == idle || work.at.After(c.now.Add(echoDelay))) {
		l.fenceAt = c.now
	}
	if waiting && work.lane == idle && !l.fenceAt.IsZero() && !l.busy[fenceLane] && !c.answersEveryLine() {
		l.fenceAt = c.now // only that makes room
	}
	if !waiting {
		work = work.or(c.planBackground(l))
	}
	if l.fenceAt.IsZero() {
		return work
	}
	fence := step{lane: fenceLane, at: later(l.fenceAt, c.pace.model.Next(c.now, flood.Line{Command: "PING", Bytes: 20}))}
	if c.due(l.fenceAt) {
		return fence
	}
	return work.or(fence)
}

// answersEveryLine reports whether even a message gets a reply.
func (c *Core) answersEveryLine() bool { return c.HasCap("echo-message") || c.labelled() }

// planForeground returns the next of the setup, the joins and the user's
// commands. It also reports whether any of them is waiting for its turn, as
// opposed to a delay that the server has asked for.
func (c *Core) planForeground(l load) (next step, waiting bool) {
	if next, waiting = c.planQueue(&c.pace.setup, l); waiting {
		return next, true
	}
	joins, joinsWaiting := c.planJoins(l)
	if c.identify.holdsCommands() {
		return next.or(joins), true
	}
	user, userWaiting := c.planQueue(&c.queue, l)
	if c.pace.lastForeground == joinLane {
		return next.or(user).or(joins), joinsWaiting || userWaiting
	}
	return next.or(joins).or(user), joinsWaiting || userWaiting
}

// admit returns the step that sends line, from no earlier than at, or noStep if the window has no room for it.
func (c *Core) admit(next step, line flood.Line, l load) step {
	size := line.Bytes + line.TagBytes
	switch p := &c.pace; {
	case p.unlimited && l.lines < openWindow:
	case l.lines > 0 && (l.lines >= windowLines || l.bytes+size > quirks.MaxUnread):
		return noStep
	case p.backlog != nil && !p.firstAssumed.IsZero():
		next.at = later(next.at, p.backlog.Below(c.now, quirks.MaxUnread-size))
	}
	next.at = later(next.at, c.pace.model.Next(c.now, line))
	return next
}

func (c *Core) planBackground(l load) step {
	p := &c.pace
	if l.busy[probeLane] {
		return noStep
	}
	if p.probes > 0 {
		return step{lane: probeLane, at: c.now}
	}
	if l.lines >= windowLines-1 && !p.unlimited {
		return noStep
	}
	chore, lookup := noStep, noStep
	if !l.busy[choreLane] {
		chore, _ = c.planQueue(&p.chores, l)
	}
	if c.cache.Waiting() > 0 && !l.busy[dripLane] {
		lookup = c.admit(step{lane: dripLane, at: p.nextLookup}, flood.Line{Command: "METADATA", Bytes: 80}, l)
	}
	if chore.lane == idle && lookup.lane == idle {
		return noStep
	}
	sync := lookup.lane != idle && c.cache.SyncDue(c.now) != nil
	chore.at = later(later(chore.at, p.restUntil), p.model.NextBackground(c.now, p.lastSpare, false))
	lookup.at = later(later(lookup.at, p.restUntil), p.model.NextBackground(c.now, p.lastSpare, sync))
	if sync {
		return lookup
	}
	next := chore.or(lookup)
	if p.lastLane == choreLane {
		next = lookup.or(chore)
	}
	return next
}

// sendNext sends the next line of a queued request.
func (c *Core) sendNext(r *request) {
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
		c.queueOf(r.lane).remove(r)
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

// floodLine describes the first line in which m would be sent.
func (c *Core) floodLine(m *ircmsg.Message) flood.Line {
	line := flood.Line{Command: m.Command, Bytes: c.firstSize(m), TagBytes: c.tagSize(m)}
	switch {
	case wire.IsChat(m.Command):
		line.Target = c.state.Fold(c.targetOf(m))
		line.Privileged = c.privileged(line.Target)
	case m.Command == "JOIN":
		line.Channels = min(len(wire.ParseJoin(m.Params)), c.joinGroupSize())
	}
	return line
}

// spend counts a line that has gone against the server's limits.
func (c *Core) spend(m *ircmsg.Message, size int) {
	line := c.floodLine(m)
	line.Bytes = bodyLen(m)
	line.TagBytes = max(size-line.Bytes, 0)
	p := &c.pace
	switch {
	case p.model != nil:
		p.model.Sent(c.now, line)
	case len(p.registration) < maxCapabilities:
		p.registration = append(p.registration, sentLine{line, c.now})
	}
	if p.backlog != nil {
		p.backlog.Sent(c.now, line)
	}
}
