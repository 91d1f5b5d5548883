// Package serve runs the long-lived servers: the bouncer, with its config file,
// listeners, metrics and first-run setup, and the server of "sluice replay --serve".
package serve

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"time"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/upgrade"
)

// Options say what to serve and where to report.
type Options struct {
	Config
	DataDir string
	Version string
	// Out receives the listen addresses and first-run instructions.
	Out io.Writer
	// Interactive is set if Out is a terminal, and so not a log.
	Interactive bool
	Log         *slog.Logger
	// Listening, if set, is told the public addresses before Started is called.
	Listening func(bouncer.Addresses)
	// Level, if set, is that of Log.
	Level *slog.LevelVar
	// Reloader, if set, lets the settings change while it runs.
	Reloader *Reloader
	// Standalone is set if the bouncer is all that the process does. It can then be upgraded, and reports to systemd.
	Standalone bool
	// Started, if set, is called once the bouncer is serving.
	Started func()
	// Bot runs a command that was given to the service bot.
	Bot func(ctx context.Context, r *admin.Runner, args []string, out io.Writer) error
}

// Run serves until ctx is done, and then quits every network and closes the data folder.
// After an upgrade it returns once this process is no longer needed.
func Run(ctx context.Context, opts Options) (err error) {
	var stopLog func()
	opts.Log, stopLog = queueLog(opts.Log)
	defer stopLog()
	if _, err := parseLiveSettings(opts); err != nil {
		return err // before the data folder is made
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	p := newProcess(opts.Version, stop)
	var left *inheritance
	var from *upgrade.Predecessor
	if opts.Standalone {
		from = upgrade.FindPredecessor()
	}
	if from != nil {
		if left, err = p.takeOver(ctx, from, opts); err != nil {
			return err
		}
	}
	var next *upgrade.Successor
	for more := true; more; more = left != nil {
		if next, left, err = p.serve(ctx, &opts, left); err != nil {
			return err
		}
	}
	if next == nil {
		for _, r := range p.stillRunning() {
			r.Stop()
		}
		return nil
	}
	opts.Log.Info("handed over", "to", next.Version, "pid", next.PID)
	releaseMemory()
	// A shell, a container or a simple supervisor knows only the first process, which must therefore last.
	return next.Outlive(ctx, &p.pipes, os.Getpid() == 1 || from == nil && !followsMainProcess(), opts.reloadRequests())
}

func (opts *Options) reloadRequests() <-chan os.Signal {
	return cmp.Or(opts.Reloader, &Reloader{}).Requests
}

// serve runs one instance, which starts afresh if inherited is nil, and keeps opts up to date with any reload.
// It returns the process that has taken over, or what to carry on with after a failed upgrade, or neither once ctx is done.
func (p *process) serve(ctx context.Context, opts *Options, inherited *inheritance) (next *upgrade.Successor, left *inheritance, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	in, err := p.open(ctx, *opts, inherited)
	if err != nil {
		return nil, nil, err
	}
	if inherited != nil {
		err = p.resume(ctx, in, inherited)
	} else if err = in.start(ctx, nil); err == nil && opts.Started != nil {
		opts.Started()
	}
	if err != nil {
		return nil, nil, errors.Join(err, in.bouncer.Close())
	}
	if opts.Standalone {
		notifyReady()
	}
	next, listeners := p.supervise(ctx, in)
	if *opts = in.opts; next == nil {
		opts.Log.Info("stopping")
		if opts.Standalone {
			notifyStopping()
		}
		return nil, nil, in.bouncer.Close()
	}
	if left = p.handOver(in, next, listeners); left != nil {
		opts.Log.Error("the upgrade has failed, so this process carries on", "err", left.failure)
		return nil, left, nil
	}
	return next, nil, nil
}

// open opens the data folder, and sets an instance up on it.
func (p *process) open(ctx context.Context, opts Options, inherited *inheritance) (_ *instance, err error) {
	var b *bouncer.Bouncer
	sockets := new(upgrade.Listeners)
	if inherited == nil {
		b, err = admin.Open(ctx, opts.DataDir, opts.Version, opts.Log)
	} else { // the control socket is open, and nobody else's
		sockets = upgrade.Inherit(inherited.listeners)
		b, err = bouncer.Open(opts.DataDir, opts.Version, opts.Log)
	}
	if err != nil {
		return nil, err
	}
	if inherited != nil {
		for _, warning := range b.Warnings() {
			opts.Log.Warn(warning)
		}
	}
	var server admin.Server
	if opts.Standalone {
		server = p
	}
	in, err := newInstance(ctx, b, opts, sockets, server)
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return in, nil
}

// supervise does what a bouncer needs while it serves: scheduled backups, reloads, the watchdog, and the check
// of a new binary. It returns when ctx is done, or with a process that is ready to take over and the listeners that it was offered.
func (p *process) supervise(ctx context.Context, in *instance) (*upgrade.Successor, []upgrade.ListenerFile) {
	small, stopKeepingSmall := context.WithCancel(ctx)
	defer stopKeepingSmall()
	go keepSmall(small)
	backups := backupScheduler{write: in.bouncer.Backup, log: in.opts.Log}
	backups.set(ctx, in.live.backups)
	defer backups.set(ctx, backupSchedule{})
	reload := func() {
		if err := in.opts.Reloader.Load(in.reload); err != nil {
			in.opts.Log.Error("keeping the old settings", "err", err)
		} else {
			backups.set(ctx, in.live.backups)
		}
	}
	var watchdog <-chan time.Time
	if in.opts.Standalone {
		watchdog = watchdogTicks()
	}
	for {
		select {
		case <-ctx.Done():
			return nil, nil
		case <-in.opts.reloadRequests():
			reload()
		case <-p.reloads:
			reload()
		case <-watchdog:
			in.bouncer.AwaitSharedLocks()
			notifyAlive()
		case request := <-p.upgrades:
			next, listeners, err := p.offer(ctx, in, request.binary)
			if err != nil {
				in.opts.Log.Error("cannot upgrade", "err", err)
				if ctx.Err() == nil {
					err = carriesOn(err)
				}
				request.checked <- err
				continue
			}
			backups.set(ctx, backupSchedule{}) // which may wait, so it comes before clients have to
			in.sockets.Release()
			request.checked <- nil
			return next, listeners
		}
	}
}
