package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"example.com/sluice/internal/delay"
	"example.com/sluice/internal/panics"
	"example.com/sluice/internal/transport"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// maxUnwritten bounds what waits for the socket. Only a server that floods us
// with PINGs and does not read can reach it; the connection is then closed.
const maxUnwritten = 4 * MaxQueuedBytes

var (
	// ErrClosed ends a connection that the server has closed without giving a reason.
	ErrClosed = errors.New("the server closed the connection")
	// ErrReconfigured ends the connection that [Client.Reconfigure] replaces.
	ErrReconfigured = errors.New("the network's settings changed")
	// ErrRequested ends the connection on a call of [Client.Disconnect] or [Client.Reconnect].
	ErrRequested = errors.New("disconnected on request")
)

// A Handler is given each event, in order, and the Core as it is just then.
// It must not block or call the [Client].
type Handler func(*Core, Event)

// A Tap is given a line as it is on the wire, without its ending. It must not
// block or call the [Client].
type Tap func(at time.Time, sent bool, line string)

// A Client keeps a [Core] connected to a server. Make one with [NewClient].
type Client struct {
	// mu guards all of the network's state. Nothing waits while holding it.
	mu      sync.Mutex
	core    *Core
	servers *rotation
	writer  *transport.Writer // nil between connections
	conn    net.Conn          // that writer has
	timer   *time.Timer
	armed   time.Time
	// restart ends the present attempt, or the wait for the next.
	restart context.CancelCauseFunc
	// suspended is set from Disconnect until Reconnect.
	suspended bool
	// ended is set when Run is about to return.
	ended bool
	// failure is why the Core no longer runs: a panic, or ErrDetached.
	failure error
	handover
	progress atomic.Pointer[Progress]
	stopped  chan struct{} // closed when Run returns

	dispatch    func(Event) // deliver, bound once
	handler     Handler
	tap         Tap
	pace        func()
	subscribers []*subscriber
	calls       map[RequestID]*call
	lookups     map[metadata.Asker]chan metadata.Answer
	lastAsker   metadata.Asker
}

// NewClient returns a Client that is not yet running.
func NewClient(endpoint Endpoint, cfg Config) (*Client, error) {
	if err := endpoint.Validate(); err != nil {
		return nil, err
	}
	core, err := NewCore(cfg)
	if err != nil {
		return nil, err
	}
	c := &Client{
		core: core, servers: newRotation(endpoint), restart: func(error) {}, stopped: make(chan struct{}),
		calls: map[RequestID]*call{}, lookups: map[metadata.Asker]chan metadata.Answer{},
	}
	c.dispatch = c.deliver
	c.progress.Store(&Progress{URL: endpoint.URL})
	return c, nil
}

// Handle sets the handler, which unlike a subscriber is never behind and never
// misses an event. Nil removes it.
func (c *Client) Handle(h Handler) { c.Do(func(*Core) { c.handler = h }) }

// Tap has every line of the wire shown to tap, secrets included. Nil removes it.
func (c *Client) Tap(tap Tap) { c.Do(func(*Core) { c.tap = tap }) }

// Pace has wait called before each line is read, without the lock. While it
// blocks, the server is not read. Call Pace before [Client.Run].
func (c *Client) Pace(wait func()) { c.pace = wait }

func (c *Client) deliver(e Event) {
	if c.handler != nil {
		c.handler(c.core, e)
	}
	c.answerCalls(e)
	c.publish(e)
}

// Do calls f with the lock held, and then sends and reports whatever f caused.
func (c *Client) Do(f func(*Core)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.step(func() { c.core.Tick(time.Now()) })
	f(c.core)
	c.step(func() {})
}

// step moves the Core on with f, and carries out what it decides. A panic there or in
// the handler ends Run, whichever goroutine it happens on. The caller holds mu.
func (c *Client) step(f func()) {
	if c.failure != nil || c.held {
		return
	}
	defer func() {
		if value := recover(); value != nil {
			c.abort(panics.New(value))
		}
	}()
	f()
	c.flush()
}

// abort closes the connection without the Core's help, and has Run return err. The caller holds mu.
func (c *Client) abort(err error) {
	c.failure = cmp.Or(c.failure, err)
	c.restart(err)
	if c.writer != nil && !c.detached {
		c.writer.Close()
	}
}

// Reconfigure replaces the settings, as [Core.Configure] does, and reconnects at once.
func (c *Client) Reconfigure(endpoint Endpoint, cfg Config) error {
	err := endpoint.Validate()
	if err != nil {
		return err
	}
	c.Do(func(core *Core) {
		if err = core.Configure(cfg); err == nil {
			c.startOver(endpoint, ErrReconfigured)
		}
	})
	return err
}

// Disconnect quits, and makes no connection until [Client.Reconnect]. It may be called before [Client.Run].
func (c *Client) Disconnect() {
	c.Do(func(*Core) {
		c.suspended = true
		c.startOver(c.servers.endpoint, ErrRequested)
	})
}

// Reconnect ends the connection, or the wait for the next, and starts again with the first server.
func (c *Client) Reconnect() {
	c.Do(func(core *Core) {
		core.backoff.reset()
		// An attempt that is held by Endpoint.Wait would only lose its turn.
		if c.suspended || !c.Progress().Waiting {
			c.suspended = false
			c.startOver(c.servers.endpoint, ErrRequested)
		}
	})
}

// startOver has Run begin again with the first server. The caller holds mu.
func (c *Client) startOver(endpoint Endpoint, cause error) {
	c.servers = newRotation(endpoint)
	c.progress.Store(&Progress{URL: endpoint.URL})
	c.restart(cause)
}

// Progress says which server a [Client] is using.
type Progress struct {
	// URL is the server that is connected, is being tried, or was tried last.
	URL string
	// Waiting is set while [Endpoint.Wait] holds the dial back.
	Waiting bool
}

// Progress returns the server in use. Unlike the other methods, it may be called from Do or a handler.
func (c *Client) Progress() Progress { return *c.progress.Load() }

// Run connects, and reconnects whenever the connection ends, until ctx is
// done. It then quits and returns the cause. Call it once.
//
// A panic in the Core, the handler, the tap or the dialer also ends Run, which returns it as an error.
func (c *Client) Run(ctx context.Context) error {
	for failed := false; (ctx.Err() == nil || c.resumed != nil) && !failed; {
		err := panics.Catch(func() { c.attempt(ctx) })
		c.Do(func(*Core) {
			if err != nil {
				c.abort(err)
			}
			failed = c.failure != nil
		})
	}
	return cmp.Or(c.stop(), context.Cause(ctx))
}

// attempt makes one connection and, when it has ended, waits out the backoff.
func (c *Client) attempt(ctx context.Context) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var servers *rotation
	var suspended bool
	c.Do(func(*Core) {
		servers, suspended, c.restart = c.servers, c.suspended, cancel
		if c.failure != nil {
			cancel(c.failure)
		}
	})
	if suspended && c.resumed == nil {
		<-ctx.Done()
		return
	} else if suspended {
		cancel(ErrRequested)
	}

	o := c.try(ctx, servers)
	if errors.Is(o.err, ErrDetached) {
		return
	}
	err := servers.record(ctx, o)
	var wait time.Duration
	c.Do(func(core *Core) {
		if panics.Is(o.err) {
			c.abort(o.err)
		}
		c.step(func() {
			core.err = cmp.Or(context.Cause(ctx), err)
			wait = core.Disconnected(core.now, core.err)
		})
	})
	_ = delay.Sleep(ctx, wait) // Run looks at ctx
}

// try connects to the next of the servers, and returns when that connection has ended.
func (c *Client) try(ctx context.Context, servers *rotation) (o outcome) {
	if resumed := c.resumed; resumed != nil {
		c.resumed = nil
		return c.serve(ctx, *resumed, func(*Core) {})
	}
	endpoint, t := servers.endpoint, servers.next(ctx)
	if endpoint.Wait != nil {
		c.setProgress(servers, Progress{URL: t.url, Waiting: true})
		o.err = endpoint.Wait(ctx, t.address.Host)
	}
	c.setProgress(servers, Progress{URL: t.url})
	if o.err != nil {
		return o
	}
	c.Do(func(core *Core) { t.address = core.Secure(t.address, servers.addresses...) })
	conn, remote, err := endpoint.connect(ctx, t)
	if err != nil {
		return outcome{remote: remote, err: err}
	}
	o = c.serve(ctx, Connection{Conn: conn}, func(core *Core) {
		// Settings that came during the dial hold passwords that may not be for this server.
		if ctx.Err() != nil {
			c.writer.Close()
			return
		}
		if endpoint.Passwords != nil {
			core.cfg.Password = endpoint.Passwords[t.url]
		}
		core.Connected(core.now, t.address)
	})
	o.remote = remote
	return o
}

// setProgress does nothing for servers that have been replaced meanwhile.
func (c *Client) setProgress(servers *rotation, progress Progress) {
	c.Do(func(*Core) {
		if c.servers == servers {
			c.progress.Store(&progress)
		}
	})
}

// serve calls begin, and then feeds the Core from conn until that ends or is detached.
func (c *Client) serve(ctx context.Context, conn Connection, begin func(*Core)) (o outcome) {
	start, writer := time.Now(), transport.NewWriter(conn.Conn, maxUnwritten)
	defer func() {
		if !errors.Is(o.err, ErrDetached) {
			writer.Close()
		}
	}()
	c.mu.Lock()
	c.writer, c.conn, c.held = writer, conn.Conn, false
	c.mu.Unlock()
	c.Do(begin)
	defer context.AfterFunc(ctx, func() {
		c.Do(func(core *Core) {
			if c.writer == writer {
				c.step(func() { core.Quit("") })
			}
		})
	})()

	err := c.read(wire.NewReader(io.MultiReader(bytes.NewReader(conn.Unread), conn.Conn)))
	if errors.Is(err, ErrDetached) {
		return outcome{err: err}
	}
	writer.Close()
	if errors.Is(err, io.EOF) {
		err = ErrClosed
	}
	err = cmp.Or(writer.Wait(), err)
	c.Do(func(core *Core) {
		o = outcome{err: cmp.Or(core.err, err), connected: true, ready: core.Ready(), lasted: time.Since(start)}
		core.fail(o.err)
	})
	return o
}

// read returns the error that ends the connection, or ErrDetached.
func (c *Client) read(reader *wire.Reader) error {
	for {
		if c.pace != nil {
			c.pace()
		}
		line, err := reader.ReadLine()
		if detached := c.receive(line, err); detached {
			c.unread, c.readErr = readRest(reader, line, err)
			return ErrDetached
		}
		if err != nil && !errors.Is(err, wire.ErrLineTooLong) {
			return err
		}
	}
}

// receive takes the result of a read, unless the connection has been detached.
func (c *Client) receive(line string, err error) (detached bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.detached:
	case err == nil:
		c.step(func() {
			now := time.Now()
			if c.tap != nil {
				c.tap(now, false, line)
			}
			c.core.Receive(now, line)
		})
	case errors.Is(err, wire.ErrLineTooLong):
		c.step(func() { c.core.Skip(err) })
	default:
		c.writer, c.conn = nil, nil
	}
	return c.detached
}

// flush carries out what the Core has decided. The caller holds mu.
func (c *Client) flush() {
	lines := c.core.Flush(c.dispatch)
	if c.writer != nil {
		for _, line := range lines {
			if c.tap != nil {
				c.tap(c.core.now, true, line)
			}
			c.writer.Queue([]byte(line + "\r\n"))
		}
		if c.core.Err() != nil {
			c.writer.Close()
		}
	}
	// A timer that fires early costs one idle tick, which is cheaper than
	// moving it for every line.
	deadline := c.core.Deadline()
	if deadline.IsZero() || c.armed.After(c.core.now) && !deadline.Before(c.armed) {
		return
	}
	c.armed = deadline
	if c.timer == nil {
		c.timer = time.AfterFunc(time.Until(deadline), func() { c.Do(func(*Core) {}) })
	} else {
		c.timer.Reset(time.Until(deadline))
	}
}

// stop ends what still waits for a connection that will not come, and returns any panic that there has been.
func (c *Client) stop() (failure error) {
	c.Do(func(core *Core) {
		c.step(func() {
			for _, r := range core.requests.user.drain(nil) {
				core.requests.abandon(r, ErrNotSent)
			}
		})
		c.ended, failure = true, c.failure
		if c.timer != nil {
			c.timer.Stop()
		}
	})
	close(c.stopped)
	return failure
}
