package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/sluice/internal/quirks"
	"example.com/sluice/wire"
)

const (
	// A connection that has been silent for pingAfter is pinged, and is dead at deadAfter.
	pingAfter  = time.Minute
	deadAfter  = 2 * time.Minute
	aliveToken = "alive"

	quitTimeout = 3 * time.Second
)

// Reasons for which the engine closes a connection.
var (
	ErrDeadLink = errors.New("the server stopped answering")
	ErrQuit     = errors.New("we quit")
)

// A keepalive notices when a connection has ended: by silence, by the server's ERROR, or after our QUIT.
type keepalive struct {
	*upstream
	writer  *writer
	tracker *tracker
	pacer   *pacer
	// timeout is how long a silence ends the connection.
	timeout time.Duration
	pinged  bool // in the present silence
}

// heard notes that a line has arrived.
func (k *keepalive) heard() {
	if k.pinged {
		k.tracker.lag = k.now.Sub(k.lastHeard) - pingAfter
	}
	k.lastHeard, k.pinged = k.now, false
	if k.pongs == pongsOverdue {
		k.pongs = pongsIgnored
	}
}

func (k *keepalive) quit(reason string) {
	if k.phase != offline && k.err == nil && k.quitBy.IsZero() {
		if slices.ContainsFunc(k.tracker.pending, (*pendingCommand).needsSync) {
			k.tracker.ping(syncClass, nil) // or what was just sent would end unconfirmed
		}
		k.writer.write(wire.New("QUIT", reason))
		k.quitBy = k.now.Add(quitTimeout)
	}
}

func (k *keepalive) currentLag() time.Duration {
	lag := k.tracker.lag
	if i := slices.IndexFunc(k.tracker.pending, func(cmd *pendingCommand) bool { return !cmd.read && !cmd.needsSync() }); i >= 0 {
		lag = max(lag, k.now.Sub(k.tracker.pending[i].sent))
	}
	if k.pinged {
		lag = max(lag, k.now.Sub(k.lastHeard)-pingAfter)
	}
	return lag
}

func (k *keepalive) onPing(in *incoming) {
	in.hidden = true
	pong := wire.New("PONG", in.Params...)
	pong.ForceTrailing()
	k.writer.write(pong)
}

func (k *keepalive) onError(in *incoming) {
	in.hidden = true
	if !k.quitBy.IsZero() {
		k.fail(ErrQuit)
		return
	}
	text := in.Text()
	if quirks.FloodedOff(text) && k.phase == ready {
		k.pacer.floods++
	}
	k.fail(&ServerError{text})
}

func (k *keepalive) deadline() time.Time {
	switch {
	case !k.quitBy.IsZero() || k.phase != ready:
		return k.quitBy
	case k.pinged:
		return k.lastHeard.Add(k.timeout)
	default:
		return k.lastHeard.Add(pingAfter)
	}
}

func (k *keepalive) tick() {
	switch {
	case !k.due(k.deadline()):
	case !k.quitBy.IsZero():
		k.fail(ErrQuit)
	case k.pinged && k.pongs != pongsIgnored: // otherwise only TCP can tell, by failing to deliver our PINGs
		if k.mayIgnorePing() {
			k.pongs = pongsIgnored
		}
		k.fail(fmt.Errorf("%w for %v", ErrDeadLink, k.timeout))
	default:
		// If our own clock jumped, the server still gets its time to answer.
		k.lastHeard, k.pinged = k.now.Add(-pingAfter), true
		k.writer.write(wire.New("PING", aliveToken))
	}
}
