package serve

import (
	"context"
	"fmt"
	"io"
	"net"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/upgrade"
	"example.com/sluice/internal/web"
)

// An instance is a bouncer with all that the settings put around it. A process has one at a time: a
// second follows an upgrade that has failed late.
type instance struct {
	opts    Options
	bouncer *bouncer.Bouncer
	live    liveSettings
	// sockets has every socket that is listened on, and listeners those for clients and browsers.
	sockets   *upgrade.Listeners
	listeners *listeners
	metrics   net.Listener // nil if there is none
}

// newInstance binds every address, and neither connects nor accepts. So a bad setting
// fails without a connect and quit on each network. After an error, the caller closes b.
func newInstance(ctx context.Context, b *bouncer.Bouncer, opts Options, sockets *upgrade.Listeners, server admin.Server) (in *instance, err error) {
	in = &instance{opts: opts, bouncer: b, sockets: sockets}
	defer sockets.CloseUnused()
	if in.live, err = parseLiveSettings(opts); err != nil {
		return nil, err
	}
	b.Acceptor.Sockets = sockets
	b.Bot = func(ctx context.Context, caller accounts.Caller, args []string, out io.Writer) error {
		return opts.Bot(ctx, admin.InProcess(admin.Env{Bouncer: b, Caller: caller, Server: server}), args, out)
	}
	if in.listeners, err = listen(b, opts); err != nil {
		return nil, err
	}
	b.Public = bouncer.Addresses{Site: in.listeners.public, WebClient: in.listeners.webClient, Clients: in.listeners.clientAddresses}
	in.live.apply(b, opts)
	serveUploads(b, in.listeners.router, opts.Log)
	if b.Public.Site != nil {
		pages, err := web.New(b, opts.Log)
		if err != nil {
			return nil, err
		}
		in.listeners.router.Handle("/", pages)
	}
	if err := identifyUsers(b, opts.Config); err != nil {
		return nil, err
	}
	control, err := sockets.Listen("control", func() (net.Listener, error) { return admin.Listen(ctx, opts.DataDir) })
	if err != nil {
		return nil, fmt.Errorf("cannot open the control socket: %w", err)
	}
	b.Acceptor.Accept(control, admin.Serve(b, server))
	if opts.Metrics != "" {
		in.metrics, err = listenForMetrics(b, opts.Metrics)
	}
	return in, err
}

// start connects or resumes the networks, and accepts connections. What it starts ends with ctx or the bouncer.
func (in *instance) start(ctx context.Context, resumed []network.Handover) error {
	opts, l := in.opts, in.listeners
	if opts.Listening != nil {
		opts.Listening(in.bouncer.Public)
	}
	if in.metrics != nil {
		serveMetrics(ctx, in.bouncer, in.metrics)
		fmt.Fprintf(opts.Out, "Metrics are at http://%s/metrics\n", in.metrics.Addr())
	}
	if err := firstRun(in.bouncer, opts, l); err != nil {
		return err
	}
	if err := in.bouncer.Start(resumed...); err != nil {
		return err
	}
	l.start(ctx)
	if l.public != nil {
		fmt.Fprintf(opts.Out, "The web pages are at %s\n", l.public)
	}
	if l.webClient != nil {
		fmt.Fprintf(opts.Out, "The web client is at %s\n", l.webClient)
	}
	for _, listener := range l.bound {
		fmt.Fprintf(opts.Out, "Listening on %s\n", listener.URL)
	}
	return nil
}
