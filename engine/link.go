package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/sluice/internal/quirks"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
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
	// Servers turn away an address that keeps connecting: Solanum does at the
	// sixth time without a minute's pause. So after a refusal the wait doubles
	// from firstRefusedRetry, and after being turned away it is throttledRetry at least.
	firstRefusedRetry = 15 * time.Second
	throttledRetry    = 2 * time.Minute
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

// Throttled reports whether the server has turned us away for connecting too often, which passes by itself.
func (e *ServerError) Throttled() bool { return quirks.ConnectingTooFast(e.Text) }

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
	c.releaseHeld(true)
	cause = cmp.Or(c.err, cause)
	wasReady := c.phase == ready
	wait := c.backOff(cause)
	c.joinSingly = c.joinSingly || len(c.joins.group) > 1 && c.joins.giveUpAt.IsZero() && !c.pace.unlimited && closedByServer(cause)
	if upgrade, ok := errors.AsType[*UpgradeError](cause); ok {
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

// backOff counts a connection that has ended, and returns how long to wait before the next.
func (c *Core) backOff(cause error) time.Duration {
	if _, ok := errors.AsType[*FailoverError](cause); ok {
		return 0 // only whole rounds count
	}
	if c.phase == ready && c.now.Sub(c.link.since) >= stableAfter {
		c.failures = 0
	}
	wait := doubled(firstRetry, lastRetry, c.failures)
	c.failures++
	refusal, refused := errors.AsType[*ServerError](cause)
	switch {
	case c.phase == ready:
		c.refusals = 0
	case refused && refusal.Throttled():
		wait = max(wait, throttledRetry)
	case refused, errors.Is(cause, ErrLogin), errors.Is(cause, ErrNick):
		wait = max(wait, doubled(firstRefusedRetry, lastRetry, c.refusals))
		c.refusals++
	}
	return wait - time.Duration(c.cfg.Rand.Int64N(int64(wait/4)))
}

// closedByServer reports whether cause may be a full send queue, for which servers often give no reason.
func closedByServer(cause error) bool {
	if refusal, ok := errors.AsType[*ServerError](cause); ok {
		return strings.Contains(strings.ToLower(refusal.Text), "sendq")
	}
	ours := []error{ErrQuit, ErrDeadLink, ErrReconfigured, ErrRequested, context.Canceled}
	return !slices.ContainsFunc(ours, func(err error) bool { return errors.Is(cause, err) })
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
	if quirks.FloodedOff(text) && c.phase == ready {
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
	case c.link.pinged && c.pongs != pongsIgnored: // otherwise only TCP can tell, by failing to deliver our PINGs
		if c.mayIgnorePing() {
			c.pongs = pongsIgnored
		}
		c.fail(fmt.Errorf("%w for %v", ErrDeadLink, deadAfter))
	default:
		// If our own clock jumped, the server still gets its time to answer.
		c.link.heard, c.link.pinged = c.now.Add(-pingAfter), true
		c.write(wire.New("PING", aliveToken))
	}
}
