// Package launch puts the terminal client on screen, connected to the local
// bouncer, to a remote bouncer or server, or to a simulation.
package launch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/gdamore/tcell/v2"

	"example.com/sluice/internal/serve"
	"example.com/sluice/internal/tui"
)

// Client runs the terminal client with the settings of the config file, overridden by the flags that were given.
// It connects to their URL, or without one to the local bouncer.
func Client(ctx context.Context, opts serve.Options, file, flags serve.ClientConfig, given func(flag string) bool, password func() (string, error)) error {
	// The file's login belongs to the file's URL, and must not be sent to another.
	if flags.URL != "" && flags.URL != file.URL {
		file = serve.ClientConfig{Avatars: file.Avatars}
	}
	config := serve.Override(file, flags, given)
	if config.URL == "" {
		return local(ctx, opts, config)
	}
	return remote(ctx, config, password)
}

// show runs the client on the terminal.
func show(ctx context.Context, opts tui.Options) (tui.Place, error) {
	// If the terminal is closed, there is still cleaning up to do.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	screen, err := tcell.NewScreen()
	if err == nil {
		err = screen.Init()
	}
	if err != nil {
		return tui.Place{}, fmt.Errorf("this needs a terminal: %w", err)
	}
	return tui.Run(ctx, screen, opts)
}

// loginName returns the name with which to log in to a network of a bouncer, as a device of its own.
func loginName(user, network string) string {
	if network == "" {
		return user
	}
	host, _ := os.Hostname() // without it, all such devices share a name
	user, device, _ := strings.Cut(user, "@")
	return user + "/" + network + "@" + cmp.Or(device, "tui-"+host)
}
