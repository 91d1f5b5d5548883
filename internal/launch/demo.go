package launch

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/bouncer"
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
func Demo(ctx context.Context, opts serve.Options, settings tui.Settings) error {
	return withDemo(ctx, opts, func(dir string) error {
		client, err := localClient(ctx, dir, "")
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

// WebDemo serves the web pages of such a bouncer until ctx is done, and opens them in a browser if there is one.
func WebDemo(ctx context.Context, opts serve.Options, out io.Writer) error {
	opts.Listen = []string{"http://127.0.0.1:0", "irc://127.0.0.1:0"}
	var site string
	opts.Listening = func(public bouncer.Addresses) { site = public.Site.String() }
	return withDemo(ctx, opts, func(dir string) error {
		// Other users of this machine can reach the port, so even the demo needs a password.
		set := admin.SetPassword{Password: strings.ToLower(rand.Text())}
		err := admin.WithRunner(ctx, dir, func(r *admin.Runner) error {
			user, err := admin.Run(ctx, r, set)
			set.Name = string(user)
			return err
		})
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "The web pages are at %s\nLog in as %s with the password %s\nPress Ctrl+C to end the demo.\n", site, set.Name, set.Password)
		if open := browser(); open != nil {
			_ = open(ctx, site+"/login?user="+set.Name) // the address has been printed
		}
		<-ctx.Done()
		return nil
	})
}

// withDemo calls use with the data folder of a running bouncer, whose one network is simulated.
func withDemo(ctx context.Context, opts serve.Options, use func(dir string) error) (err error) {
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
		return use(opts.DataDir)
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
