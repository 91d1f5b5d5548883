package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/upgrade"
	"example.com/sluice/storage"
)

// An inheritance is what an instance takes over from the one before, in this process or the last.
type inheritance struct {
	upgrade.Handover
	listeners []upgrade.ListenerFile
	// unusedPaths are the files of Unix sockets that the settings no longer have.
	unusedPaths []string
	// from is the process that waits to hear that the store is open. It is nil if that is this one.
	from *upgrade.Predecessor
	// failure is why the upgrade that this process began has failed, if it has.
	failure error
}

// offer starts the new binary, and returns it once it has passed its check. The instance serves meanwhile.
func (p *process) offer(ctx context.Context, in *instance, binary string) (*upgrade.Successor, []upgrade.ListenerFile, error) {
	if err := in.bouncer.CheckHandOver(); err != nil {
		return nil, nil, err
	}
	listeners, err := in.sockets.Files()
	if err != nil {
		return nil, nil, err
	}
	offer := upgrade.Offer{From: p.self, Path: p.path, StoreFormat: storage.Format, Samples: in.bouncer.SampleStates()}
	next, err := upgrade.Start(ctx, cmp.Or(binary, p.path), offer, listeners)
	if err != nil {
		upgrade.CloseAll(listeners)
		return nil, nil, err
	}
	in.bouncer.PrepareHandOver(ctx)
	return next, listeners, nil
}

// handOver closes the instance, and gives its connections to next. It returns nil
// once next serves, and otherwise what this process must carry on with.
func (p *process) handOver(in *instance, next *upgrade.Successor, listeners []upgrade.ListenerFile) *inheritance {
	favourSpeed()
	left := &inheritance{listeners: listeners}
	handovers, err := in.bouncer.HandOver()
	for _, h := range handovers {
		if c, err := p.pipes.Passable(upgrade.Connection{ID: uint64(h.ID), Conn: h.Conn, Via: h.Via, State: h.State}); err != nil {
			in.opts.Log.Warn("cannot hand a connection over", "err", err)
		} else {
			left.Connections = append(left.Connections, c)
		}
	}
	left.Retired, left.State = p.stillRunning(), in.bouncer.Accounts.Recent.Snapshot()
	if err != nil {
		next.Stop()
		left.failure = fmt.Errorf("cannot close the data folder: %w", err)
		return left
	}
	if left.failure = next.HandOver(left.Handover); left.failure != nil {
		return left
	}
	notifyMainProcess(next.PID)
	next.Commit()
	upgrade.CloseAll(listeners)
	for _, r := range left.Retired {
		r.Close()
	}
	for _, c := range left.Connections {
		_ = c.Conn.Close() // next has its own copy
	}
	return nil
}

// takeOver checks that this process could serve, and only then has its predecessor stop.
func (p *process) takeOver(ctx context.Context, from *upgrade.Predecessor, opts Options) (*inheritance, error) {
	offer, listeners, err := from.Offer()
	if err == nil {
		err = checkOffer(offer)
	}
	sockets := upgrade.Inherit(listeners)
	if err == nil {
		listeners, err = rehearse(ctx, opts, sockets)
	}
	if err != nil {
		return nil, err
	}
	p.path = cmp.Or(offer.Path, p.path)
	favourSpeed()
	handover, err := from.Accept(opts.Version)
	p.adopt(handover.Retired...)
	return &inheritance{Handover: handover, listeners: listeners, unusedPaths: sockets.UnusedPaths(), from: from}, err
}

// checkOffer refuses data from a later release. One state that cannot be read costs
// only its own network a reconnect, so it refuses the samples only if none can be.
func checkOffer(offer upgrade.Offer) (err error) {
	if offer.StoreFormat > storage.Format {
		return fmt.Errorf("it reads data up to format %d, and the data folder has %d", storage.Format, offer.StoreFormat)
	}
	for _, state := range offer.Samples {
		if err = network.CheckState(state); err == nil {
			break
		}
	}
	return err
}

// rehearse sets an instance up on an empty data folder, which finds any fault in the settings
// while the real folder is still in use. It returns the listeners that the settings need.
func rehearse(ctx context.Context, opts Options, sockets *upgrade.Listeners) (_ []upgrade.ListenerFile, err error) {
	dir := filepath.Join(opts.DataDir, "upgrade-check")
	if err := os.RemoveAll(dir); err != nil { // which a kill may have left
		return nil, err
	}
	defer os.RemoveAll(dir)
	opts.Log = slog.New(slog.DiscardHandler)
	b, err := bouncer.Open(dir, opts.Version, opts.Log)
	if err != nil {
		return nil, err
	}
	defer func() {
		sockets.Release()
		err = errors.Join(err, b.Close())
	}()
	if _, err := newInstance(ctx, b, opts, sockets, nil); err != nil {
		return nil, err
	}
	return sockets.Files()
}

// resume starts an instance on an inheritance, and notes the outcome of the upgrade.
func (p *process) resume(ctx context.Context, in *instance, left *inheritance) error {
	outcome := admin.Upgraded{From: p.self, To: p.self}
	if left.from != nil {
		outcome.From = left.from.Process
		p.adopt(left.from.Ready(in.opts.Version))
	}
	in.sockets.Keep()
	for _, path := range left.unusedPaths {
		_ = os.Remove(path) // the next to bind it replaces a stale one
	}
	var handovers []network.Handover
	for _, c := range left.Connections {
		handovers = append(handovers, network.Handover{ID: storage.NetworkID(c.ID), Conn: c.Conn, Via: c.Via, State: c.State})
	}
	left.Connections = nil
	in.bouncer.Accounts.Recent.Restore(left.State)
	// The command that waits for the outcome is accepted as soon as the bouncer starts.
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := in.start(ctx, handovers); err != nil {
		return err
	}
	networks, err := in.bouncer.Networks.Statuses("")
	for _, n := range networks {
		switch {
		case n.State == "connected" && n.Via != 0:
			outcome.Kept, outcome.Piped = outcome.Kept+1, outcome.Piped+1
		case n.State == "connected":
			outcome.Kept++
		case n.State != "disabled" && n.State != "stopped":
			outcome.Connecting++
		}
	}
	if p.last, p.lastErr = outcome, cmp.Or(carriesOn(left.failure), err); left.failure == nil {
		in.opts.Log.Info("upgraded", "from", outcome.From.Version, "to", outcome.To.Version, "kept", outcome.Kept, "connecting", outcome.Connecting)
	}
	return nil
}

// carriesOn adds to the failure of an upgrade what it means for the user.
func carriesOn(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the bouncer carries on as it was: %w", err)
}
