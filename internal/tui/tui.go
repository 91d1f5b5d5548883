// Package tui is the terminal client.
//
// One goroutine owns everything in this package. Keys, the engines' events and
// timers all reach it through a channel, and it draws only after one of those.
package tui

import (
	"context"
	"image"
	"sync"
	"time"

	"github.com/gdamore/tcell/v2"

	"example.com/sluice/engine"
)

// Options say what a client connects to.
type Options struct {
	// Connect returns the settings of a connection: to the named network of a
	// bouncer, or if that is empty, of the first connection, which may discover networks.
	Connect func(network string) (engine.Endpoint, engine.Config)
	// Name is what to call the first connection.
	Name string
	// Avatar fetches a picture. With AllAvatars it is called without the user's asking.
	Avatar     func(ctx context.Context, url string) (image.Image, error)
	AllAvatars bool
	// Last is the buffer to open. Run returns the one that was open at the end.
	Last Place
}

// A Place names a buffer.
type Place struct {
	Network, Buffer string
}

// frameTime is the least time between frames that events cause. A key is drawn at once.
const frameTime = 30 * time.Millisecond

type ui struct {
	Options
	ctx     context.Context
	quit    context.CancelFunc
	screen  tcell.Screen
	calls   chan func()
	running sync.WaitGroup
	// failure is why the client has given up.
	failure error

	// home is the first connection. It is among networks too, unless it only lists them.
	home     *network
	networks []*network
	// current is the open buffer, and view what is shown of it: itself, or the context of a search result.
	current, view *buffer
	selected      *line

	editor  editor
	overlay overlay
	// paste gathers text while the terminal is pasting.
	paste *[]rune
	// flash is a passing word to the user, until their next key.
	flash string

	canvas canvas
	layout
	avatars
	unfocused, dirty bool
	// These reverse whether a side panel is shown, which otherwise depends on the width.
	flipBuffers, flipMembers bool
	// chosen is set once a buffer has been opened, and scrolled when the member list has just moved.
	chosen, scrolled bool
	// visible is who was on screen in the last frame, top first.
	visible                                        []string
	redraw, reportTimer, remainderTimer, markTimer timer
	drawnAt, typedAt                               time.Time
}

// Run is a client on screen until the user quits or ctx is done. It finalises the screen.
func Run(ctx context.Context, screen tcell.Screen, opts Options) (Place, error) {
	u, err := newUI(ctx, screen, opts)
	if err == nil {
		u.loop()
		err = u.failure
	}
	screen.Fini()
	u.quit()
	u.running.Wait()
	if err != nil || u.Last != (Place{}) { // that buffer never appeared
		return opts.Last, err
	}
	return u.current.place(), nil
}

func newUI(ctx context.Context, screen tcell.Screen, opts Options) (u *ui, err error) {
	u = &ui{Options: opts, screen: screen, canvas: canvas{screen: screen}, calls: make(chan func(), 256), avatars: newAvatars()}
	u.ctx, u.quit = context.WithCancel(ctx)
	screen.EnableMouse(tcell.MouseButtonEvents)
	screen.EnablePaste()
	screen.EnableFocus()
	if u.home, err = u.connect("", opts.Name); err == nil {
		u.networks, u.current, u.view = []*network{u.home}, u.home.server, u.home.server
	}
	return u, err
}

func (u *ui) loop() {
	input := make(chan tcell.Event, 256)
	u.running.Go(func() { u.screen.ChannelEvents(input, u.ctx.Done()) })
	u.draw()
	for {
		select {
		case <-u.ctx.Done():
			return
		case event, open := <-input:
			if !open {
				return
			}
			u.handleInput(event)
			if len(input) == 0 && u.paste == nil {
				u.draw()
			}
		case call := <-u.calls:
			call()
		}
		if u.dirty && !u.redraw.pending() {
			u.reset(&u.redraw, frameTime-time.Since(u.drawnAt), u.draw)
		}
	}
}

// post has the owner run f. It is for other goroutines.
func (u *ui) post(f func()) {
	select {
	case u.calls <- f:
	case <-u.ctx.Done():
	}
}
