package bouncer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/sluice/engine"
	"example.com/sluice/internal/delay"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/panics"
)

const (
	// settleTimeout bounds the wait for networks to finish logging in. All goes on as usual meanwhile.
	settleTimeout = 10 * time.Second
	// leaveTimeout is how long devices have to confirm what they have read, and open requests to finish.
	leaveTimeout = 750 * time.Millisecond
	pollEvery    = 5 * time.Millisecond
	// maxSamples is how many networks' states a new binary is tried on.
	maxSamples = 8
	// maxDetaching is well above the number of cores, since a server that does not read holds one up.
	maxDetaching = 64
)

// Leaving is done once a handover has begun. A connection should then end as soon as nothing would be lost.
func (b *Bouncer) Leaving() context.Context { return b.devices.Leaving }

// SampleStates returns the states of a few connected networks, for [network.CheckState].
func (b *Bouncer) SampleStates() (states [][]byte) {
	for _, nw := range b.supervisor.running.all() {
		nw.Guard(func() {
			if state, err := nw.SampleState(); err == nil {
				states = append(states, state)
			}
		})
		if len(states) == maxSamples {
			break
		}
	}
	return states
}

// CheckHandOver returns why a handover would now lose something, or nil.
func (b *Bouncer) CheckHandOver() error {
	if b.disk.fault() != nil {
		return errors.New("its disk is failing, so an upgrade would lose the history that it holds in memory")
	}
	pipes := 0
	for _, nw := range b.supervisor.running.all() {
		if nw.NeedsPipe() {
			pipes++
		}
	}
	if !b.env.Budget.HasRoom(2 * pipes) {
		return fmt.Errorf("keeping its TLS connections takes %d more open files than it has now, which is past its limit; raise that (ulimit -n) and restart it", 2*pipes)
	}
	return nil
}

// PrepareHandOver does what can be done before messages have to wait. It waits a while for the networks that are
// logging in, which would have to reconnect, finds the devices that are not worth waiting for,
// and leaves the store little to write when it is closed.
func (b *Bouncer) PrepareHandOver(ctx context.Context) {
	waiting := b.supervisor.running.all()
	poll(ctx, settleTimeout, func() bool {
		waiting = slices.DeleteFunc(waiting, func(nw *network.Network) bool { return !nw.Settling() })
		return len(waiting) == 0
	})
	for _, nw := range b.supervisor.running.all() {
		nw.Guard(func() { nw.Do(b.devices.Probe) })
	}
	poll(ctx, leaveTimeout, func() bool { return b.devices.Silent() == 0 })
	b.store.Checkpoint()
}

func poll(ctx context.Context, timeout time.Duration, done func() bool) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for !done() && delay.Sleep(ctx, pollEvery) == nil { //nolint:revive // the condition does the work
	}
}

// HandOver is [Bouncer.Close], except that it returns the networks' connections open, for
// [Bouncer.Start] to resume. Those that cannot be handed over quit. Stop accepting first.
func (b *Bouncer) HandOver() (handovers []network.Handover, _ error) {
	for _, nw := range b.supervisor.running.all() {
		nw.HoldPresence()
	}
	b.leave()
	b.Acceptor.drain(leaveTimeout)

	b.supervisor.users.all.Lock()
	var mu sync.Mutex
	inParallel(b.supervisor.running.all(), maxDetaching, func(nw *network.Network) {
		var h network.Handover
		var err error
		switch panicked := panics.Catch(func() { h, err = nw.Detach() }); {
		case panicked != nil:
			panics.Log(nw.Log, "cannot hand the connection over", panicked)
		case err == nil:
			mu.Lock()
			defer mu.Unlock()
			handovers = append(handovers, h)
		case errors.Is(err, engine.ErrNotSettled):
			nw.Abandon()
		default:
			nw.Log.Warn("cannot hand the connection over", "err", err)
		}
	})
	b.stop()
	b.supervisor.users.all.Unlock()
	return handovers, b.Close()
}

func inParallel[T any](items []T, limit int, f func(T)) {
	var group errgroup.Group
	group.SetLimit(limit)
	for _, item := range items {
		group.Go(func() error {
			f(item)
			return nil
		})
	}
	_ = group.Wait() // none fails
}
