// Package tui is the terminal client. It draws a [chat.Client], and turns keys into calls on it.
//
// One goroutine owns everything in this package, and draws only after input or
// after something has changed. Keys are bound in keys.go and input.go, slash commands
// are in commands.go, the layout is in frame.go, and settings.go leads to all that the user can change.
package tui

import (
	"context"
	"image"
	"time"

	"github.com/gdamore/tcell/v2"

	"example.com/sluice/engine"
	"example.com/sluice/internal/chat"
	"example.com/sluice/internal/tui/graphics"
)

// Options say what a client connects to. Connect, Name, Last and Upload are those of [chat.Options].
type Options struct {
	Connect func(network string) (engine.Endpoint, engine.Config)
	Name    string
	Last    Place
	Upload  chat.Uploader
	// Avatar fetches a picture. If it is nil, pictures come by HTTPS from public addresses.
	Avatar func(ctx context.Context, url string) (image.Image, error)
	// AllAvatars fetches every picture, and not only those that the user asks for.
	AllAvatars bool
	// Graphics is how the screen shows pictures.
	Graphics graphics.Support
	// OpenLink shows a web address in a browser. If it is nil, links are copied instead.
	OpenLink func(ctx context.Context, url string) error
	// Edit has the user edit a text, with the terminal to itself. It may be nil.
	Edit     func(ctx context.Context, text string) (string, error)
	Settings Settings
}

// A Place names a buffer.
type Place = chat.Place

// frameTime is the least time between frames that the network causes. A key is drawn at once.
const frameTime = 30 * time.Millisecond

// A ui joins the parts of the screen to the model, for which it is the [chat.Frontend].
type ui struct {
	chat *chat.Client
	quit context.CancelFunc
	// failure is why the client has given up.
	failure error

	keys     keymap
	aliases  aliases
	alerter  alerter
	openLink func(ctx context.Context, url string) error
	edit     func(ctx context.Context, text string) (string, error)

	canvas   canvas
	layout   layout
	sidebar  sidebar
	timeline timeline
	members  memberPanel
	avatars  *avatars
	editor   editor
	overlay  overlay
	// paste gathers text while the terminal is pasting.
	paste *[]rune
	// entered is the input that is being carried out, as it was typed.
	entered string
	// status is shown above the input until the next key.
	status    string
	unfocused bool
	// suspended is set while another program has the terminal.
	suspended bool
}

// Run shows a client until the user quits or ctx is done, and returns the buffer to open next time. It finalises the screen.
func Run(ctx context.Context, screen tcell.Screen, opts Options) (Place, error) {
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	u, err := newUI(ctx, quit, screen, opts)
	if err != nil {
		screen.Fini()
		return opts.Last, err
	}
	u.run(ctx)
	u.canvas.pictures.Close()
	screen.Fini()
	quit()
	u.chat.Loop.Wait()
	return u.chat.Place(), u.failure
}

func newUI(ctx context.Context, quit context.CancelFunc, screen tcell.Screen, opts Options) (u *ui, err error) {
	prefs, err := opts.Settings.parse()
	if err != nil {
		return nil, err
	}
	u = &ui{
		quit: quit, keys: prefs.keys, aliases: prefs.aliases, alerter: newAlerter(prefs.alerts), openLink: opts.OpenLink, edit: opts.Edit,
		canvas: canvas{screen: screen, terminal: terminalOf(screen), pictures: graphics.NewDisplay(screen, opts.Graphics), theme: prefs.theme},
	}
	if u.chat, err = chat.New(ctx, u, chat.Options{Connect: opts.Connect, Name: opts.Name, Last: opts.Last, Upload: opts.Upload}); err != nil {
		return nil, err
	}
	u.avatars = newAvatars(u.chat.Loop, &u.canvas, prefs.pictures, opts)
	u.timeline = timeline{buffer: u.chat.Current, format: prefs.lines, avatars: u.avatars, saved: map[*chat.Buffer]scrollPosition{}}
	screen.EnableMouse(tcell.MouseButtonEvents)
	screen.EnablePaste()
	screen.EnableFocus()
	return u, nil
}

func (u *ui) run(ctx context.Context) {
	input := make(chan tcell.Event, 256)
	u.chat.Loop.Go(func(ctx context.Context) { u.canvas.screen.ChannelEvents(input, ctx.Done()) })
	var drawnAt time.Time
	var due <-chan time.Time // nil while the screen is up to date
	draw := func() {
		drawnAt, due = time.Now(), nil
		if !u.suspended {
			drawFrame(u)
		}
	}
	draw()
	for {
		select {
		case <-ctx.Done():
			return
		case event, open := <-input:
			if !open {
				return
			}
			u.handleInput(event)
			if len(input) == 0 && u.paste == nil {
				draw()
			}
		case call := <-u.chat.Loop.Calls():
			call()
			if due == nil {
				due = time.After(frameTime - time.Since(drawnAt))
			}
		case <-due:
			draw()
		}
	}
}

func (u *ui) handleInput(event tcell.Event) {
	if u.suspended {
		return // it was typed ahead, for the other program
	}
	u.canvas.noteInput(event)
	switch e := event.(type) {
	case *tcell.EventResize:
		u.canvas.redraw()
	case *tcell.EventFocus:
		u.unfocused = !e.Focused
	case *tcell.EventMouse:
		handleMouse(u, e)
	case *tcell.EventPaste:
		if e.Start() {
			u.paste = new([]rune)
		} else if u.paste != nil {
			handlePaste(u, *u.paste)
			u.paste = nil
		}
	case *tcell.EventKey:
		if u.paste == nil {
			u.unfocused, u.status = false, ""
			handleKey(u, e)
		} else if r := pastedRune(e); r != 0 && len(*u.paste) <= MaxPaste {
			*u.paste = append(*u.paste, r)
		}
	}
}

// report shows an error, unless it is nil, until the next key.
func (u *ui) report(err error) {
	if err != nil {
		u.status = err.Error()
	}
}

func (u *ui) network() *chat.Network { return u.chat.Current.Network }

func (u *ui) Draft() string { return u.editor.String() }

func (u *ui) Busy() bool { return u.suspended || u.overlay != nil || !u.editor.Empty() }

func (u *ui) Watching(b *chat.Buffer) bool {
	return u.timeline.buffer == b && u.timeline.anchor == nil && !u.unfocused && !u.suspended
}

func (u *ui) Opened(previous *chat.Buffer) {
	if previous != u.chat.Current {
		u.editor.Set(u.chat.Current.Draft)
		u.members.top, u.members.needed = 0, 0
	}
	u.timeline.open(u.chat.Current, u.chat.Buffers())
	if u.chat.Current.IsMentions() {
		u.timeline.moveSelection(-1)
	}
}

func (u *ui) Mentioned(b *chat.Buffer, l *chat.Line) { u.alerter.announce(u, b, l) }

func (u *ui) SentSecret(text string) {
	u.editor.Forget(text)
	if u.entered != "" { // with an alias, that differs from what was sent
		u.editor.Forget(u.entered)
	}
}

func (u *ui) NoNetworks() {
	if bouncer := u.chat.Bouncer(); bouncer != nil && u.overlay == nil {
		askForNetwork(u, bouncer)
	}
}

func (u *ui) Failed(err error) {
	u.failure = err
	u.quit()
}
