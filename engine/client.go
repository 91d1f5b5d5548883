package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"example.com/sluice/internal/wire"
	"example.com/sluice/metadata"
)

// maxUnwritten bounds what waits for the socket. Only a server that floods us
// with PINGs and does not read can reach it; the connection is then closed.
const maxUnwritten = 4 * MaxQueuedBytes

var (
	errClosed = errors.New("the server closed the connection")
	// ErrReconfigured ends the connection that [Client.Reconfigure] replaces.
	ErrReconfigured = errors.New("the network's settings changed")
)

// A Handler is given each event, in order, and the Core as it is just then.
// It must not block or call the [Client].
type Handler func(*Core, Event)

// A Tap is given a line as it is on the wire, without its ending. It must not
// block or call the [Client].
type Tap func(at time.Time, sent bool, line string)

// A Client keeps a [Core] connected to a server. Make one with [NewClient].
type Client struct {
	// mu is the ownership of the network: nothing waits while holding it.
	mu       sync.Mutex
	core     *Core
	endpoint Endpoint
	writer   *wire.Writer // nil between connections
	timer    *time.Timer
	armed    time.Time
	// restart ends the present attempt, or the wait for the next.
	restart context.CancelCauseFunc
	stopped chan struct{} // closed when Run returns

	dispatch    func(Event) // deliver, bound once
	handler     Handler
	tap         Tap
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
		core: core, endpoint: endpoint, restart: func(error) {}, stopped: make(chan struct{}),
		calls: map[RequestID]*call{}, lookups: map[metadata.Asker]chan metadata.Answer{},
	}
	c.dispatch = c.deliver
	return c, nil
}

// Handle sets the handler, which unlike a subscriber is never behind and never
// misses an event. Nil removes it.
func (c *Client) Handle(h Handler) { c.Do(func(*Core) { c.handler = h }) }

// Tap has every line of the wire shown to tap, secrets included. Nil removes it.
func (c *Client) Tap(tap Tap) { c.Do(func(*Core) { c.tap = tap }) }

func (c *Client) deliver(e Event) {
	if c.handler != nil {
		c.handler(c.core, e)
	}
	c.answerCalls(e)
	c.publish(e)
}

// Do lends out the Core, and then sends and reports whatever f caused.
func (c *Client) Do(f func(*Core)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.core.Tick(time.Now())
	c.flush()
	f(c.core)
	c.flush()
}

// Reconfigure replaces the settings, as [Core.Configure] does, and reconnects at once.
func (c *Client) Reconfigure(endpoint Endpoint, cfg Config) error {
	err := endpoint.Validate()
	if err != nil {
		return err
	}
	c.Do(func(core *Core) {
		if err = core.Configure(cfg); err == nil {
			c.endpoint = endpoint
			c.restart(ErrReconfigured)
		}
	})
	return err
}

// Run connects, and reconnects whenever the connection ends, until ctx is
// done. It then quits and returns the cause. Call it once.
func (c *Client) Run(ctx context.Context) error {
	defer c.stop()
	for ctx.Err() == nil {
		c.attempt(ctx)
	}
	return context.Cause(ctx)
}

// attempt makes one connection and, when it has ended, waits out the backoff.
func (c *Client) attempt(ctx context.Context) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var endpoint Endpoint
	var address Address
	c.Do(func(core *Core) {
		endpoint, c.restart = c.endpoint, cancel
		address, _ = ParseURL(endpoint.URL) // it was validated
		address = core.Secure(address)
	})

	conn, err := endpoint.connect(ctx, address)
	if err == nil {
		err = c.serve(ctx, conn, address)
	}
	var wait time.Duration
	c.Do(func(core *Core) {
		if ctx.Err() != nil {
			core.err = context.Cause(ctx)
		}
		c.writer = nil
		wait = core.Disconnected(core.now, err)
	})
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
}

// serve feeds the Core from conn until that ends.
func (c *Client) serve(ctx context.Context, conn net.Conn, address Address) error {
	writer := wire.NewWriter(conn, maxUnwritten)
	c.Do(func(core *Core) {
		c.writer = writer
		core.Connected(core.now, address)
	})
	defer context.AfterFunc(ctx, func() {
		c.Do(func(core *Core) {
			if c.writer == writer {
				core.Quit("")
			}
		})
	})()

	reader := wire.NewReader(conn)
	for {
		line, err := reader.ReadLine()
		switch {
		case err == nil:
			c.receive(line)
		case errors.Is(err, wire.ErrLineTooLong):
			c.Do(func(core *Core) { core.Skip(err) })
		default:
			writer.Close()
			if errors.Is(err, io.EOF) {
				err = errClosed
			}
			return cmp.Or(writer.Wait(), err)
		}
	}
}

func (c *Client) receive(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if c.tap != nil {
		c.tap(now, false, line)
	}
	c.core.Receive(now, line)
	c.flush()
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

// stop ends what still waits for a connection that will not come.
func (c *Client) stop() {
	c.Do(func(core *Core) {
		for _, r := range core.queue.drain(nil) {
			core.abandon(r, ErrNotSent)
		}
		if c.timer != nil {
			c.timer.Stop()
		}
	})
	close(c.stopped)
}
