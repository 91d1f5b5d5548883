// Package launch puts the terminal client on screen, connected to the local
// bouncer, to a remote bouncer or server, or to a simulation.
package launch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/adrg/xdg"
	"github.com/gdamore/tcell/v2"

	"example.com/sluice/internal/avatar"
	"example.com/sluice/internal/tui"
)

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

// resume is show for real use: it reopens the buffer that was last open on target, and fetches real pictures.
func resume(ctx context.Context, target string, opts tui.Options) (err error) {
	path := filepath.Join(xdg.StateHome, "sluice", "tui.json")
	read := func() map[string]tui.Place {
		var places map[string]tui.Place
		if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &places) != nil || places == nil {
			return map[string]tui.Place{} // all that is lost is where to begin
		}
		return places
	}
	opts.Last, opts.Avatar = read()[target], avatar.NewFetcher().Fetch
	last, err := show(ctx, opts)
	if err != nil {
		return err
	}
	places := read()
	places[target] = last
	data, err := json.Marshal(places)
	return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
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
