package launch

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"

	"example.com/sluice/engine"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/chat"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/serve"
	"example.com/sluice/internal/tui"
	"example.com/sluice/internal/upload"
)

// local runs the client on the bouncer of a data folder. If none is running, it starts one until the client quits.
func local(ctx context.Context, opts serve.Options, config Config) error {
	return withBouncer(ctx, opts, func() error {
		client, err := localClient(ctx, opts.DataDir, config.User)
		if err != nil {
			return err
		}
		client.AllAvatars, client.Settings = config.Avatars, config.Settings
		return resume(ctx, opts.DataDir, client)
	})
}

// withBouncer calls use while a bouncer serves the data folder.
func withBouncer(ctx context.Context, opts serve.Options, use func() error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	started, ended := make(chan struct{}), make(chan error, 1)
	opts.Out, opts.Log, opts.Started = io.Discard, slog.New(slog.DiscardHandler), func() { close(started) }
	go func() { ended <- serve.Run(ctx, opts) }()
	select {
	case <-started:
		err := use()
		stop()
		return errors.Join(err, <-ended)
	case err := <-ended:
		if errors.Is(err, admin.ErrRunning) {
			return use()
		}
		return err
	}
}

// localClient returns the options of a client that attaches by the control socket, and so needs no password.
func localClient(ctx context.Context, dir, name string) (tui.Options, error) {
	var user string
	err := admin.WithRunner(ctx, dir, func(r *admin.Runner) error {
		stored, err := admin.Run(ctx, r, admin.ResolveUser{Name: name})
		user = string(stored)
		return err
	})
	if err != nil {
		return tui.Options{}, err
	}
	connect := func(networkName string) (engine.Endpoint, engine.Config) {
		dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
			return admin.Attach(ctx, dir, loginName(user, networkName))
		}
		return engine.Endpoint{URL: "irc://localhost", Dial: dial}, engine.Config{Nick: network.DefaultNick(user)}
	}
	return tui.Options{Name: "sluice", Connect: connect, Upload: localUploader(dir, user)}, nil
}

// localUploader sends files over the control socket, since the client has no password for the FILEHOST.
func localUploader(dir, user string) chat.Uploader {
	return func(ctx context.Context, file upload.File) (link string, err error) {
		err = admin.WithRunner(ctx, dir, func(r *admin.Runner) error {
			added, err := admin.RunWithInput(ctx, r, admin.AddUpload{User: user, Name: file.Name, Size: file.Size, Avatar: file.Avatar, NeedURL: true}, file.Body)
			link = added.URL
			return err
		})
		return link, err
	}
}
