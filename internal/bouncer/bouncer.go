// Package bouncer keeps its users connected to their networks, and serves
// those networks to their devices.
//
// # Ownership
//
// Each network's engine.Client owns that network: its state, its devices and
// their pending replies are touched only inside Client.Do or the client's
// handler, where nothing waits. Bouncer.mu guards only the tables of who
// exists, and is never taken from inside a network.
package bouncer

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/sluice/storage"
)

// A Bouncer is an open data folder and, once started, the connections that it
// describes. Its administrative methods work whether or not it is started.
type Bouncer struct {
	// Bot runs a command that a user has given to the service bot. Set it before [Bouncer.Start].
	Bot func(ctx context.Context, caller Caller, args []string, out io.Writer) error

	store   *storage.Store
	log     *slog.Logger
	dir     string
	version string
	// dial is set only by tests.
	dial    func(ctx context.Context, network, address string) (net.Conn, error)
	running sync.WaitGroup
	gate    gate
	pacer   dialPacer

	ctx  context.Context // done once Close begins
	stop context.CancelFunc
	// diskFault is why writing fails, or nil.
	diskFault   atomic.Pointer[error]
	diskChanged chan struct{}
	// started is closed when the stored networks are running.
	started chan struct{}

	// admin makes a change to the store and to what runs one step.
	admin sync.Mutex

	mu       sync.Mutex
	networks map[string][]*network // by user, oldest first
	accounts map[string]*account
}

// Open opens the data folder dir, making it if need be.
func Open(dir, version string, log *slog.Logger) (*Bouncer, error) {
	b := &Bouncer{
		dir: dir, log: log, version: version, started: make(chan struct{}),
		networks: map[string][]*network{}, accounts: map[string]*account{}, diskChanged: make(chan struct{}, 1),
	}
	var err error
	if b.store, err = storage.Open(dir, b.reportDisk); err != nil {
		return nil, err
	}
	b.ctx, b.stop = context.WithCancel(context.Background())
	return b, nil
}

// Start connects to every network and begins to accept connections. They stay connected until [Bouncer.Close].
func (b *Bouncer) Start() error {
	b.admin.Lock()
	defer b.admin.Unlock()
	stored, err := b.store.Networks("")
	if err != nil {
		return err
	}
	for _, settings := range stored {
		if err := b.startNetwork(settings); err != nil {
			return fmt.Errorf("network %s of %s: %w", settings.Name, settings.User, err)
		}
	}
	close(b.started)
	b.running.Go(b.keepHouse)
	return nil
}

// Close quits every network, ends every connection and closes the data folder.
func (b *Bouncer) Close() error {
	b.admin.Lock()
	b.stop()
	b.admin.Unlock()
	b.running.Wait()
	return b.store.Close()
}

// Serving reports whether the networks are running.
func (b *Bouncer) Serving() bool {
	select {
	case <-b.started:
		return b.ctx.Err() == nil
	default:
		return false
	}
}

// startNetwork connects to a stored network. The caller holds b.admin.
func (b *Bouncer) startNetwork(settings storage.Network) error {
	n, err := b.newNetwork(settings)
	if err != nil {
		return err
	}
	n.ctx, n.stop = context.WithCancel(b.ctx)
	n.do(func() {
		n.maskOnConnect(settings)
		n.openGaps() // we may have been killed while connected
		n.reviewOutbox()
		if settings.Disabled {
			n.dropConditions()
		}
		n.noteDisk(b.diskFault.Load())
		n.publishState()
	})
	if err := n.setCapture(settings); err != nil {
		n.log.Error("cannot capture", "err", err)
	}
	if settings.Disabled {
		n.client.Disconnect()
	}
	b.running.Go(func() {
		defer close(n.stopped)
		_ = n.client.Run(n.ctx) // it ends only when told to
		n.do(n.stopTimers)
		n.stopCapture()
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	b.networks[n.user] = append(b.networks[n.user], n)
	return nil
}

// stopNetwork ends a network's connection and those of its devices. The caller holds b.admin.
func (b *Bouncer) stopNetwork(n *network, reason string) {
	b.mu.Lock()
	b.networks[n.user] = slices.DeleteFunc(slices.Clone(b.networks[n.user]), func(other *network) bool { return other == n })
	b.mu.Unlock()
	n.close(reason)
	<-n.stopped
}

// networksOf returns the running networks of a user. The caller must not modify the result.
func (b *Bouncer) networksOf(user string) []*network {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.networks[user]
}

// network returns a running network, or nil.
func (b *Bouncer) network(user, name string) *network {
	for _, n := range b.networksOf(user) {
		if n.name == name {
			return n
		}
	}
	return nil
}

func (b *Bouncer) allNetworks() []*network {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Concat(slices.Collect(maps.Values(b.networks))...)
}

// within runs f as the owner of a network. One that is not running is loaded
// for the purpose, and does not connect. Unless the caller holds b.admin,
// that one may meanwhile start without what f has done.
func (b *Bouncer) within(settings storage.Network, f func(*network) error) (err error) {
	n := b.network(settings.User, settings.Name)
	if n == nil || n.id != settings.ID {
		if n, err = b.newNetwork(settings); err != nil {
			return err
		}
		n.do(n.stopTimers)
	}
	n.do(func() { err = f(n) })
	return err
}

// inNetwork is like within, for a user's named network, or their only one if name is empty.
func (b *Bouncer) inNetwork(user, name string, f func(*network) error) error {
	b.admin.Lock()
	defer b.admin.Unlock()
	defer b.store.Flush()
	settings, err := b.storedNetwork(user, name)
	if err != nil {
		return err
	}
	return b.within(settings, f)
}
