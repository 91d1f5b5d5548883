package engine

import (
	"cmp"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/delay"
	"example.com/sluice/internal/flood"
	"example.com/sluice/internal/quirks"
	"example.com/sluice/metadata"
)

const (
	// The window is what the server may have of ours and not yet have read:
	// windowLines, and [quirks.MaxUnread] bytes. Staying within it keeps us under
	// every known server's limit on unread input, keeps a PONG from waiting long
	// behind a paste, and leaves the rest of the paste with us, where it can be cancelled.
	windowLines = 4
	// openWindow is the window on a server that has promised not to drop us.
	openWindow = 256

	// syncDelay is how long a line that may succeed silently waits for some
	// other reply to confirm it, before a PING does.
	syncDelay = 3 * time.Second
	// echoDelay is how long the PING that confirms a message may wait, if the
	// user's next line is due by then and can share it.
	echoDelay = 1500 * time.Millisecond
	// labelTimeout is how long a labelled line goes unanswered before a PING
	// finds out whether the server has ignored its label.
	labelTimeout = 10 * time.Second

	// A reply slower than slowReply makes background work pause for twice as
	// long as the reply took, up to maxPause. Each prompt one halves the pause.
	slowReply = 250 * time.Millisecond
	maxPause  = 10 * time.Second
)

// A class is a kind of traffic. PONG and registration need none: they go at once.
type class uint8

const (
	userClass       class = iota
	setupClass            // the subscription, the login and the on-connect lines, which go ahead of the user
	joinClass             // the wanted channels, one group at a time
	syncClass             // sync PINGs
	probeClass            // see [scheduler.probe]
	backgroundClass       // background queries, one at a time
	dripClass             // metadata lookups, one at a time
	idle
)

// A joinSource supplies the scheduler with JOINs.
type joinSource interface {
	// exists reports whether any join is queued, under way or waiting to be tried again.
	exists() bool
	// hold returns what any JOIN has to wait for.
	hold() hold
	// next returns the JOIN of the next queued channels, if there are any, and from when it may go.
	next() (m ircmsg.Message, at time.Time, ok bool)
	// busy reports whether a group of channels is being joined.
	busy() bool
	// isQueued reports whether the JOIN of a case-folded channel is still to be sent.
	isQueued(key string) bool
	// postpone notes that a channel's JOIN came too soon, and reports whether it has one that is unanswered.
	postpone(key string, until time.Time) bool
}

// A lookupSource supplies the scheduler with metadata lookups.
type lookupSource interface {
	// nextTurn returns when the drip has its next turn, and whether any lookup waits for that.
	nextTurn() (at time.Time, waiting bool)
	// syncDue reports whether that turn goes to the SYNC of a whole channel.
	syncDue() bool
	// takeTurn returns the request to send now.
	takeTurn() *request
}

// A scheduler decides which line is sent next, and when. It keeps within the
// flood model and the window, and puts the user ahead of background work.
type scheduler struct {
	*upstream
	requests *requestQueues
	tracker  *tracker
	pacer    *pacer
	encoder  *encoder
	joins    joinSource
	lookups  lookupSource
	// loginPending reports whether the user's commands wait for a login.
	loginPending func() bool

	turns
}

// turns is a scheduler's state for one connection.
type turns struct {
	// The classes that went last, so that joins take turns with the user's commands, and queries with lookups.
	lastForeground, lastBackground class
	lastBackgroundAt               time.Time
	// pause is how long background work waits after each reply.
	pause      time.Duration
	pauseUntil time.Time
}

func (t *turns) noteTurn(c class, now time.Time) {
	switch c {
	case backgroundClass, dripClass:
		t.lastBackground, t.lastBackgroundAt = c, now
	case userClass, joinClass:
		t.lastForeground = c
	default:
	}
}

// A step is something to send, and from when.
type step struct {
	class   class
	request *request // if the class has a queue
	at      time.Time
}

var noStep = step{class: idle}

// or returns the earlier of two steps, and s if they tie.
func (s step) or(other step) step {
	if s.class == idle || other.class != idle && other.at.Before(s.at) {
		return other
	}
	return s
}

// sendDue sends all that may be sent now.
func (s *scheduler) sendDue() {
	for {
		next := s.plan()
		if next.class == idle || next.at.After(s.now) {
			return
		}
		s.noteTurn(next.class, s.now)
		switch next.class {
		case joinClass:
			s.sendJoins()
		case dripClass:
			s.tracker.send(s.lookups.takeTurn())
		case syncClass:
			s.tracker.ping(syncClass, nil)
		case probeClass:
			s.probe()
		default:
			s.sendNext(next.request)
		}
	}
}

// plan returns what is to be sent next, or noStep if nothing can be until the
// server answers or there is more to do.
func (s *scheduler) plan() step {
	if s.phase != ready || s.err != nil || !s.quitBy.IsZero() {
		return noStep
	}
	w := s.tracker.window()
	work, waiting := s.planForeground(w)
	// The messages that go while one sync PING is pending share the next.
	if w.unechoed && !w.busy[syncClass] && (work.class == idle || work.at.After(s.now.Add(echoDelay))) {
		w.syncAt = s.now
	}
	if waiting && work.class == idle && !w.syncAt.IsZero() && !w.busy[syncClass] && !s.answersEveryLine() {
		w.syncAt = s.now // only a PONG frees the window
	}
	if !waiting {
		work = work.or(s.planBackground(w))
	}
	if w.syncAt.IsZero() {
		return work
	}
	ping := step{class: syncClass, at: delay.Later(w.syncAt, s.pacer.model.Next(s.now, flood.Line{Command: "PING", Bytes: 20}))}
	if s.due(w.syncAt) {
		return ping
	}
	return work.or(ping)
}

// planForeground returns the next of the setup, the joins and the user's
// commands. It also reports whether any of them is waiting for its turn, as
// opposed to a delay that the server has asked for.
func (s *scheduler) planForeground(w window) (next step, waiting bool) {
	if s.requests.setup.head() == nil && s.requests.user.head() == nil && !s.joins.exists() {
		return noStep, s.loginPending() // as it is after nearly every line that arrives
	}
	if next, waiting = s.planQueue(&s.requests.setup, w); waiting {
		return next, true
	}
	joins, joinsWaiting := s.planJoins(w)
	if s.loginPending() {
		return next.or(joins), true
	}
	user, userWaiting := s.planQueue(&s.requests.user, w)
	if s.lastForeground == joinClass {
		return next.or(user).or(joins), joinsWaiting || userWaiting
	}
	return next.or(joins).or(user), joinsWaiting || userWaiting
}

// admit returns the step that sends line, from no earlier than at, or noStep if the window has no room for it.
func (s *scheduler) admit(next step, line flood.Line, w window) step {
	size := line.Bytes + line.TagBytes
	switch p := s.pacer; {
	case p.unlimited && w.lines < openWindow:
	case w.lines > 0 && (w.lines >= windowLines || w.bytes+size > quirks.MaxUnread):
		return noStep
	case p.backlog != nil && !p.firstAssumed.IsZero():
		next.at = delay.Later(next.at, p.backlog.Below(s.now, quirks.MaxUnread-size))
	}
	next.at = delay.Later(next.at, s.pacer.model.Next(s.now, line))
	return next
}

func (s *scheduler) planBackground(w window) step {
	p := s.pacer
	if w.busy[probeClass] {
		return noStep
	}
	if p.probes > 0 {
		return step{class: probeClass, at: s.now}
	}
	if w.lines >= windowLines-1 && !p.unlimited {
		return noStep
	}
	query, lookup := noStep, noStep
	if !w.busy[backgroundClass] {
		query, _ = s.planQueue(&s.requests.background, w)
	}
	if at, waiting := s.lookups.nextTurn(); waiting && !w.busy[dripClass] {
		lookup = s.admit(step{class: dripClass, at: at}, flood.Line{Command: "METADATA", Bytes: 80}, w)
	}
	if query.class == idle && lookup.class == idle {
		return noStep
	}
	sync := lookup.class != idle && s.lookups.syncDue()
	query.at = delay.Later(delay.Later(query.at, s.pauseUntil), p.model.NextBackground(s.now, s.lastBackgroundAt, false))
	lookup.at = delay.Later(delay.Later(lookup.at, s.pauseUntil), p.model.NextBackground(s.now, s.lastBackgroundAt, sync))
	if sync {
		return lookup
	}
	next := query.or(lookup)
	if s.lastBackground == backgroundClass {
		next = lookup.or(query)
	}
	return next
}

// sendNext sends the next line of a queued request.
func (s *scheduler) sendNext(r *request) {
	var err error
	switch {
	case r.needed != nil && !r.needed():
		err = ErrCancelled
	case r.command.Command == "METADATA" && s.dialect() == metadata.None:
		err = metadata.ErrUnsupported
	default:
		r.lines, err = s.encoder.shorten(r.lines, s.pacer.joinGroupSize())
	}
	if err != nil || len(r.lines) == 1 {
		s.requests.queueOf(r.class).remove(r)
	}
	if err != nil {
		s.requests.abandon(r, err)
		return
	}
	if r.onSend != nil {
		r.onSend()
		r.onSend = nil
	}
	s.tracker.send(r)
}

// measure takes the first reply to cmd as a sign of how loaded the server is with us.
func (s *scheduler) measure(cmd *pendingCommand) {
	if cmd.request.class != backgroundClass && cmd.request.class != dripClass {
		return
	}
	switch took := s.now.Sub(cmd.sent); {
	case took > slowReply:
		s.pause = min(2*took, maxPause)
	case s.pause/2 < metadata.Interval:
		s.pause = 0
	default:
		s.pause /= 2
	}
	s.pauseUntil = s.now.Add(s.pause)
}

// planJoins is like [scheduler.planQueue] for the queued joins. Those that are under way also count as waiting.
func (s *scheduler) planJoins(w window) (_ step, waiting bool) {
	d := s.joins.hold()
	if d.until.IsZero() {
		return noStep, s.joins.busy()
	}
	m, at, ok := s.joins.next()
	if !ok {
		return noStep, false
	}
	return s.admit(step{class: joinClass, at: delay.Later(at, d.until)}, s.pacer.floodLine(&m), w), !at.After(s.now)
}

// commandDone sends a throttled command again if that is safe, and otherwise
// finishes its request if it was the last of its lines.
func (s *scheduler) commandDone(cmd *pendingCommand, err error) {
	if cmd.throttled != nil && cmd.ambiguous == nil && s.resend(cmd) {
		return
	}
	r := cmd.request
	r.err = cmp.Or(r.err, err)
	if r.unanswered == 0 && len(r.lines) == 0 {
		s.requests.finish(r, r.err)
	}
}

// probe finds out whether an Ergo has its throttle switched off, as private
// ones often do, so that the drip can run at full speed there. It sends PINGs
// one after another until one is held back or more than a burst were not.
//
// It runs just after connecting, when the user is least likely to notice, and
// only on Ergo, which merely delays and forgives within two seconds.
func (s *scheduler) probe() {
	p, sent := s.pacer, s.now
	p.probes--
	s.tracker.ping(probeClass, func(err error) {
		if err != nil || s.now.Sub(sent) > slowReply {
			p.probes = 0
		} else if p.probes == 0 {
			p.foundUnthrottled()
		}
	})
}

func (s *scheduler) sendJoins() {
	m, _, _ := s.joins.next()
	r := internalRequest(m)
	r.class = joinClass
	s.tracker.send(r)
}
