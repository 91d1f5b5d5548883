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

	"example.com/sluice/internal/config"
	"example.com/sluice/internal/serve"
	"example.com/sluice/internal/tui"
	"example.com/sluice/internal/tui/graphics"
)

// Config holds the settings of tui. Each of its own but the URL has a flag of the same name.
type Config struct {
	URL     string `toml:"url"`
	User    string `toml:"user"`
	Nick    string `toml:"nick"`
	TLSPin  string `toml:"tls-pin"`
	Avatars bool   `toml:"avatars"`
	tui.Settings
}

// Client runs the terminal client with the settings of the config file, overridden by the flags that were given.
// It connects to their URL, or without one to the local bouncer.
func Client(ctx context.Context, opts serve.Options, file, flags Config, given func(flag string) bool, password func() (string, error)) error {
	// The file's login belongs to the file's URL, and must not be sent to another.
	if flags.URL != "" && flags.URL != file.URL {
		file = Config{Avatars: file.Avatars, Settings: file.Settings}
	}
	merged := config.Override(file, flags, given)
	if merged.URL == "" {
		return local(ctx, opts, merged)
	}
	return remote(ctx, merged, password)
}

// show runs the client on the terminal.
func show(ctx context.Context, opts tui.Options) (tui.Place, error) {
	// If the terminal is closed, there is still cleaning up to do.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	screen, support, err := openScreen(ctx, opts.Settings.Graphics())
	if err != nil {
		return tui.Place{}, fmt.Errorf("this needs a terminal: %w", err)
	}
	var editor textEditor
	go editor.watchInterrupts(ctx, stop)
	opts.OpenLink, opts.Graphics, opts.Edit = browser(), support, editor.edit
	return tui.Run(ctx, screen, opts)
}

func openScreen(ctx context.Context, want graphics.Preference) (tcell.Screen, graphics.Support, error) {
	name := os.Getenv("TERM")
	// tmux often calls itself screen, for which tcell sets neither the title nor the clipboard.
	if os.Getenv("TMUX") != "" && strings.HasPrefix(name, "screen") {
		name = "tmux-256color"
	}
	info, err := tcell.LookupTerminfo(name)
	if err != nil {
		return nil, graphics.Support{}, err
	}
	return graphics.Open(ctx, want, func(tty tcell.Tty) (tcell.Screen, error) {
		return tcell.NewTerminfoScreenFromTtyTerminfo(&altKeysTty{Tty: tty}, info)
	})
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
