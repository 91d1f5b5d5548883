package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/sluice/internal/wire"
	"example.com/sluice/metadata"
)

const (
	// A link that has been silent for pingAfter is pinged, and is dead at deadAfter.
	pingAfter  = time.Minute
	deadAfter  = 2 * time.Minute
	aliveToken = "alive"

	quitPatience = 3 * time.Second

	// The wait before reconnecting doubles from firstRetry to lastRetry. It
	// starts over only after stableAfter, since a server that floods us off
	// does so well after welcoming us.
	firstRetry  = time.Second
	lastRetry   = 5 * time.Minute
	stableAfter = 5 * time.Minute
)

// Reasons for which the engine closes a connection.
var (
	ErrDeadLink = errors.New("the server stopped answering")
	ErrQuit     = errors.New("we quit")
)

// A ServerError is a server's own reason for closing or refusing the connection.
type ServerError struct {
	Text string
}

func (e *ServerError) Error() string { return "the server closed the connection: " + e.Text }

type link struct {
	heard  time.Time
	pinged bool
	lag    time.Duration
	// since is when the present phase began.
	since time.Time
	// quitBy is set once we have sent QUIT.
	quitBy time.Time
	// introduceAt is set while PASS, NICK and USER are held back.
	introduceAt time.Time
}

// Connected starts registration on a connection that has just been made to address.
func (c *Core) Connected(now time.Time, address Address) {
	c.Tick(now)
	c.sts.address = address
	c.phase, c.link = registering, link{heard: now, since: now}
	c.register()
}

// Disconnected ends a connection, or an attempt at one, and returns how long to
// wait before the next. The user's commands that were not yet sent wait for it.
func (c *Core) Disconnected(now time.Time, cause error) time.Duration {
	c.now = now
	cause = cmp.Or(c.err, cause)
	wasReady := c.phase == ready
	if wasReady && now.Sub(c.link.since) >= stableAfter {
		c.failures = 0
	}
	wait := doubled(firstRetry, lastRetry, c.failures)
	wait -= time.Duration(c.cfg.Rand.Int64N(int64(wait / 4)))
	c.failures++
	if _, ok := errors.AsType[*FailoverError](cause); ok {
		c.failures, wait = c.failures-1, 0 // only whole rounds count
	} else if upgrade, ok := errors.AsType[*UpgradeError](cause); ok {
		c.upgrade, wait = upgrade, 0
	} else if wasReady {
		c.upgrade = nil
	}
	c.renewPolicy()
	c.emit(Disconnected{Err: cause, Retry: wait})

	c.phase = offline
	// The state goes first, so that the lookup in flight is not taken for a miss.
	c.state.Reset()
	c.cache.SetDialect(metadata.None)
	c.abortRequests(wasReady)
	c.resetConnection()
	return wait
}

// Quit says goodbye at once, ahead of anything queued, and sends nothing more.
// The connection ends when the server has read that, which frees our nick, or
// after a few seconds.
func (c *Core) Quit(reason string) {
	if c.phase != offline && c.err == nil && c.link.quitBy.IsZero() {
		if slices.ContainsFunc(c.flights, (*flight).awaitsFence) {
			c.ping(fenceLane, nil) // or what was just sent would end unconfirmed
		}
		c.write(wire.New("QUIT", reason))
		c.link.quitBy = c.now.Add(quitPatience)
	}
}

// Lag returns how long the server last took to answer, or has so far taken if that is longer.
func (c *Core) Lag() time.Duration {
	lag := c.link.lag
	if i := slices.IndexFunc(c.flights, func(f *flight) bool { return !f.read && !f.awaitsFence() }); i >= 0 {
		lag = max(lag, c.now.Sub(c.flights[i].sent))
	}
	if c.link.pinged {
		lag = max(lag, c.now.Sub(c.link.heard)-pingAfter)
	}
	return lag
}

func (c *Core) onPing(in *incoming) {
	in.hidden = true
	pong := wire.New("PONG", in.Params...)
	pong.ForceTrailing()
	c.write(pong)
}

func (c *Core) onError(in *incoming) {
	in.hidden = true
	if !c.link.quitBy.IsZero() {
		c.fail(ErrQuit)
		return
	}
	text := in.Text()
	if lower := strings.ToLower(text); strings.Contains(lower, "flood") || strings.Contains(lower, "recvq") {
		c.floods++
	}
	c.fail(&ServerError{text})
}

func (c *Core) linkDeadline() time.Time {
	switch {
	case !c.link.quitBy.IsZero():
		return c.link.quitBy
	case c.cfg.Recorded && (c.phase == registering || c.link.pinged):
		return time.Time{} // a log goes on, however long it is silent
	case !c.link.introduceAt.IsZero():
		return c.link.introduceAt
	case c.phase == registering:
		return c.link.since.Add(registerTimeout)
	case c.phase == welcomed:
		return c.link.heard.Add(motdTimeout)
	case c.link.pinged:
		return c.link.heard.Add(deadAfter)
	default:
		return c.link.heard.Add(pingAfter)
	}
}

func (c *Core) tickLink() {
	switch {
	case !c.due(c.linkDeadline()):
	case !c.link.quitBy.IsZero():
		c.fail(ErrQuit)
	case !c.link.introduceAt.IsZero():
		c.introduce()
	case c.phase == registering:
		c.fail(fmt.Errorf("%w: no welcome within %v", ErrDeadLink, registerTimeout))
	case c.phase == welcomed:
		c.becomeReady()
	case c.link.pinged:
		c.fail(fmt.Errorf("%w for %v", ErrDeadLink, deadAfter))
	default:
		// If our own clock jumped, the server still gets its time to answer.
		c.link.heard, c.link.pinged = c.now.Add(-pingAfter), true
		c.write(wire.New("PING", aliveToken))
	}
}
