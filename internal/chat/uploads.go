package chat

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/internal/dial"
	"example.com/sluice/internal/upload"
)

// An Uploader stores a file and returns its link.
type Uploader func(ctx context.Context, file upload.File) (link string, err error)

// Uploads sends files to the bouncer or server, in the background.
type Uploads struct {
	// Running lists those under way, oldest first.
	Running []*Upload

	client *Client
	local  Uploader
}

// An Upload is a file that is being sent.
type Upload struct {
	Name    string
	Percent int
	Cancel  context.CancelFunc
}

// Start begins to send the file at path for use on n. Unless it returns an error, it calls done later.
func (u *Uploads) Start(n *Network, path string, avatar bool, done func(link string, err error)) error {
	send, err := u.uploader(n)
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err != nil {
		return err
	} else if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file", path)
	}
	loop := u.client.Loop
	ctx, cancel := context.WithCancel(loop.ctx)
	running := &Upload{Name: filepath.Base(path), Cancel: cancel}
	u.Running = append(u.Running, running)
	loop.Go(func(context.Context) {
		defer cancel()
		link, err := sendFile(ctx, send, path, avatar, func(percent int) { loop.Post(func() { running.Percent = percent }) })
		if err != nil && ctx.Err() != nil {
			err = errors.New("it was cancelled")
		}
		loop.Post(func() {
			u.Running = slices.DeleteFunc(u.Running, func(other *Upload) bool { return other == running })
			done(link, err)
		})
	})
	return nil
}

func sendFile(ctx context.Context, send Uploader, path string, avatar bool, progress func(percent int)) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	shown := 0
	body := upload.WithProgress(f, func(sent int64) {
		if percent := int(min(sent*100/max(info.Size(), 1), 100)); percent != shown {
			shown = percent
			progress(percent)
		}
	})
	return send(ctx, upload.File{Name: info.Name(), Body: body, Size: info.Size(), Avatar: avatar})
}

func (u *Uploads) uploader(n *Network) (Uploader, error) {
	if u.local != nil {
		return u.local, nil
	}
	token := withCore(n.conn, func(core *engine.Core) string {
		if value, found := core.State().ISupport().Get("soju.im/FILEHOST"); found {
			return value
		}
		value, _ := core.State().ISupport().Get("draft/FILEHOST")
		return value
	})
	endpoint, cfg := u.client.settings("")
	client, err := filehostClient(token, endpoint, n.viaSluice || n.viaBouncer)
	if cfg.SASL != nil {
		client.User, client.Password = cfg.SASL.Username, cfg.SASL.Password
	}
	return client.Post, err
}

// filehostClient returns a client for the URL in a FILEHOST token, if that may be given the password for endpoint.
// ownToken is set for a bouncer that is known to advertise only its own; ZNC passes on an upstream's.
func filehostClient(token string, endpoint engine.Endpoint, ownToken bool) (client upload.Client, err error) {
	server, _ := engine.ParseURL(endpoint.URL) // we are connected to it
	filehost, err := url.Parse(token)
	if err != nil || filehost.Hostname() == "" || filehost.Scheme != "https" && filehost.Scheme != "http" {
		return client, errors.New("this server takes no uploads; a bouncer needs an https:// listener for them")
	}
	bothLocal := dial.IsLoopback(filehost.Hostname()) && dial.IsLoopback(server.Host)
	sameHost := bothLocal || strings.EqualFold(filehost.Hostname(), server.Host)
	switch {
	case filehost.Scheme == "http" && (!bothLocal || server.Secure):
		return client, fmt.Errorf("not sent: %s takes uploads without TLS", filehost.Host)
	case !sameHost && !ownToken:
		return client, fmt.Errorf("not sent: uploads would go to %s, which is not the host that you logged in to", filehost.Host)
	case sameHost:
		client.TLS = endpoint.TLSConfig(filehost.Hostname())
	}
	client.URL = filehost
	return client, nil
}
