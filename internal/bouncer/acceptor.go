package bouncer

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/device"
	"example.com/sluice/internal/dial"
	"example.com/sluice/internal/panics"
	"example.com/sluice/internal/upgrade"
)

// acceptPause is the wait after a failed accept, such as when descriptors have run out.
const acceptPause = 100 * time.Millisecond

// An Acceptor owns a bouncer's listeners, and takes each incoming connection as far as whatever serves it.
type Acceptor struct {
	// Sockets makes the listeners. To inherit any, replace it before the first.
	Sockets *upgrade.Listeners

	// These are the bouncer's.
	ctx     context.Context
	started <-chan struct{}
	running *sync.WaitGroup
	budget  *dial.Budget
	devices *device.Server
	log     *slog.Logger

	unauthenticated accounts.Unauthenticated
	// refusals limits how often refused connections are logged.
	refusals rate.Sometimes
	// accepted counts the connections that are being served, and overdue closes them.
	accepted atomic.Int64
	overdue  context.Context
	cutOff   context.CancelFunc
}

func newAcceptor(b *Bouncer) *Acceptor {
	a := &Acceptor{
		Sockets: new(upgrade.Listeners), refusals: rate.Sometimes{Interval: time.Minute},
		ctx: b.ctx, started: b.started, running: &b.running, budget: &b.env.Budget, devices: &b.devices, log: b.log,
	}
	a.overdue, a.cutOff = context.WithCancel(context.Background())
	return a
}

// Accept calls serve, in a goroutine of its own, with each connection to
// listener. [Bouncer.Close] closes the listener, cancels serve's context and
// waits for it.
func (a *Acceptor) Accept(listener net.Listener, serve func(context.Context, net.Conn)) {
	context.AfterFunc(a.ctx, func() { _ = listener.Close() })
	a.running.Go(func() {
		select {
		case <-a.started:
		case <-a.ctx.Done():
			_ = listener.Close() // before Close returns, since that removes a Unix socket
			return
		}
		for {
			conn, err := listener.Accept()
			switch {
			case err == nil:
				a.accepted.Add(1)
				a.running.Go(func() {
					defer a.accepted.Add(-1)
					defer context.AfterFunc(a.overdue, func() { _ = conn.Close() })()
					if err := panics.Catch(func() { serve(a.ctx, conn) }); err != nil {
						panics.Log(a.log, "closed a connection after an internal error", err)
						_ = conn.Close()
					}
				})
			case errors.Is(err, net.ErrClosed):
				return
			default:
				a.log.Warn("cannot accept a connection", "err", err)
				time.Sleep(acceptPause)
			}
		}
	})
}

// drain waits a while for the connections to end, except those of silent devices, and then closes the rest.
// A polite close could take seconds more.
func (a *Acceptor) drain(timeout time.Duration) {
	poll(a.ctx, timeout, func() bool { return a.accepted.Load() <= a.devices.Silent() })
	a.cutOff()
}
