// Package serve runs the long-lived servers: the bouncer, with its config file,
// listeners, metrics and first-run setup, and the server of "sluice replay --serve".
package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/web"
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
	// Started, if set, is called once the bouncer is serving.
	Started func()
	// Bot runs a command that was given to the service bot.
	Bot func(ctx context.Context, r *admin.Runner, args []string, out io.Writer) error
}

// Run serves until ctx is done, and then quits every network and closes the data folder.
func Run(ctx context.Context, opts Options) (err error) {
	var stopLog func()
	opts.Log, stopLog = queueLog(opts.Log)
	defer stopLog()
	live, err := parseLiveSettings(opts)
	if err != nil {
		return err
	}
	go keepSmall(ctx)
	b, err := admin.Open(ctx, opts.DataDir, opts.Version, opts.Log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.Close()) }()
	b.Bot = func(ctx context.Context, caller accounts.Caller, args []string, out io.Writer) error {
		return opts.Bot(ctx, admin.InProcess(admin.Env{Bouncer: b, Caller: caller}), args, out)
	}
	// Bind every listener before connecting, so that a bad address fails without a connect and quit on each network.
	listeners, err := listen(b, opts)
	if err != nil {
		return err
	}
	b.Public = bouncer.Addresses{Site: listeners.public, WebClient: listeners.webClient, Clients: listeners.clientAddresses}
	live.apply(b, opts)
	if opts.Listening != nil {
		opts.Listening(b.Public)
	}
	serveUploads(b, listeners.router, opts.Log)
	if b.Public.Site != nil {
		pages, err := web.New(b, opts.Log)
		if err != nil {
			return err
		}
		listeners.router.Handle("/", pages)
	}
	if err := identifyUsers(ctx, b, opts.Config); err != nil {
		return err
	}
	if opts.Metrics != "" {
		address, err := serveMetrics(ctx, b, opts.Metrics)
		if err != nil {
			return err
		}
		fmt.Fprintf(opts.Out, "Metrics are at http://%s/metrics\n", address)
	}
	control, err := admin.Listen(ctx, opts.DataDir)
	if err != nil {
		return fmt.Errorf("cannot open the control socket: %w", err)
	}
	b.Accept(control, admin.Serve(b))
	if err := firstRun(b, opts, listeners); err != nil {
		return err
	}
	if err := b.Start(); err != nil {
		return err
	}
	listeners.start(ctx)
	if listeners.public != nil {
		fmt.Fprintf(opts.Out, "The web pages are at %s\n", listeners.public)
	}
	if listeners.webClient != nil {
		fmt.Fprintf(opts.Out, "The web client is at %s\n", listeners.webClient)
	}
	for _, listener := range listeners.bound {
		fmt.Fprintf(opts.Out, "Listening on %s\n", listener.URL)
	}
	if opts.Started != nil {
		opts.Started()
	}
	(&supervisor{bouncer: b, listeners: listeners, started: opts}).run(ctx, live)
	opts.Log.Info("stopping")
	return nil
}
