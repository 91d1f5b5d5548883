package launch

import (
	"context"
	"errors"
	"image"
	"io"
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
func Demo(ctx context.Context, bouncer serve.Options) (err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	var server sync.WaitGroup
	defer server.Wait()
	serving, stop := context.WithCancel(context.WithoutCancel(ctx)) // it outlasts the bouncer, to hear its QUIT
	defer stop()
	server.Go(func() {
		simulator.New(simulator.Options{Members: demoMembers, Chatter: demoChatter, Seed: 1}).Serve(serving, listener)
	})

	if bouncer.DataDir, err = os.MkdirTemp("", "sluice-demo"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(bouncer.DataDir)) }()
	return withBouncer(ctx, bouncer, func() error {
		session, err := admin.Connect(ctx, bouncer.DataDir)
		if err != nil {
			return err
		}
		values := admin.Values{"url": "irc://" + listener.Addr().String(), "nick": "you"}
		err = errors.Join(session.Run(ctx, admin.AddNetwork{Name: demoNetwork, Values: values, Join: simulator.Channel}, io.Discard), session.Close())
		opts, optsErr := localOptions(ctx, bouncer.DataDir, "")
		if err = errors.Join(err, optsErr); err != nil {
			return err
		}
		opts.Last = tui.Place{Network: demoNetwork, Buffer: simulator.Channel}
		opts.Avatar = func(_ context.Context, url string) (image.Image, error) { return simulator.Avatar(url) }
		_, err = show(ctx, opts)
		return err
	})
}
