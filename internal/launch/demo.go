package launch

import (
	"context"
	"errors"
	"image"
	"net"
	"os"
	"sync"
	"time"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/serve"
	"example.com/sluice/internal/simulator"
	"example.com/sluice/internal/tui"
)

const (
	demoNetwork = "simulated"
	demoMembers = 500
	demoChatter = 1500 * time.Millisecond
)

// Demo runs the client on a real bouncer, with temporary data, that is connected to a simulated server.
func Demo(ctx context.Context, opts serve.Options, settings tui.Settings) (err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	var server sync.WaitGroup
	defer server.Wait()
	serving, stop := context.WithCancel(context.WithoutCancel(ctx)) // the server stops last, so that it receives the bouncer's QUIT
	defer stop()
	server.Go(func() {
		simulator.New(simulator.Options{Members: demoMembers, Chatter: demoChatter, Seed: 1}).Serve(serving, listener)
	})

	if opts.DataDir, err = os.MkdirTemp("", "sluice-demo"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(opts.DataDir)) }()
	return withBouncer(ctx, opts, func() error {
		if err := addDemoNetwork(ctx, opts.DataDir, listener.Addr()); err != nil {
			return err
		}
		client, err := localClient(ctx, opts.DataDir, "")
		if err != nil {
			return err
		}
		client.Settings = settings
		client.Last = tui.Place{Network: demoNetwork, Buffer: simulator.Channel}
		client.AllAvatars = true // they are drawn here, so nobody sees an address
		client.Avatar = func(_ context.Context, url string) (image.Image, error) { return simulator.Avatar(url) }
		_, err = show(ctx, client)
		return err
	})
}

func addDemoNetwork(ctx context.Context, dir string, server net.Addr) error {
	add := admin.AddNetwork{Values: admin.Values{"url": {"irc://" + server.String()}, "nick": {"you"}}, Join: simulator.Channel}
	add.Name = demoNetwork
	return admin.WithRunner(ctx, dir, func(r *admin.Runner) error {
		_, err := admin.Run(ctx, r, add)
		return err
	})
}
