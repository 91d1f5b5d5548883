package tui

import (
	"context"
	"errors"
	"image"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/uniseg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/simulator"
	"example.com/sluice/internal/tui/graphics"
)

// A desk is a client on a simulated screen, in a channel of a silent simulated server.
type desk struct {
	*testing.T
	server *simulator.Server
	screen *watchedScreen

	mu      sync.Mutex
	conn    net.Conn
	down    bool
	fetched []string
	// loseNext keeps the next write from the server.
	loseNext atomic.Bool
	// wire records what the client sends.
	wire watchedTty
}

type lossyConn struct {
	net.Conn
	loseNext *atomic.Bool
	wire     *watchedTty
}

func (c lossyConn) Write(p []byte) (int, error) {
	if c.loseNext.Swap(false) {
		return len(p), nil
	}
	_, _ = c.wire.Write(p)
	return c.Conn.Write(p)
}

// A watchedScreen records what a simulated screen does not.
type watchedScreen struct {
	tcell.SimulationScreen
	frames, bells atomic.Int64
	tty           watchedTty
}

func (s *watchedScreen) Show()                  { s.SimulationScreen.Show(); s.frames.Add(1) }
func (s *watchedScreen) Beep() error            { s.bells.Add(1); return nil }
func (s *watchedScreen) Tty() (tcell.Tty, bool) { return &s.tty, true }

type watchedTty struct {
	tcell.Tty
	mu      sync.Mutex
	written strings.Builder
}

func (w *watchedTty) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.written.Write(p)
}

func (*watchedTty) WindowSize() (tcell.WindowSize, error) { return tcell.WindowSize{}, nil }

// take returns the escape sequences that have been written since the last call.
func (w *watchedTty) take() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.written.Reset()
	return w.written.String()
}

// A deskSetup says how a desk differs from the default.
type deskSetup struct {
	members  int
	login    *engine.SASL
	settings Settings
	graphics graphics.Support
	edit     func(context.Context, string) (string, error)
}

// atDesk uses the compact layout, in which a message reads as "nick: text".
func atDesk(t *testing.T, members int, test func(*desk)) {
	t.Helper()
	atDeskWith(t, deskSetup{members: members, settings: Settings{Layout: "compact"}}, test)
}

func atDeskWith(t *testing.T, setup deskSetup, test func(*desk)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		d := &desk{T: t, server: simulator.New(simulator.Options{Members: setup.members, Listed: 3}), screen: &watchedScreen{SimulationScreen: tcell.NewSimulationScreen("")}}
		if err := d.screen.Init(); err != nil {
			t.Fatal(err)
		}
		d.screen.SetSize(120, 21)
		var running sync.WaitGroup
		defer running.Wait()
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		dial := func(context.Context, string, string) (net.Conn, error) {
			d.mu.Lock()
			defer d.mu.Unlock()
			if d.down {
				return nil, errors.New("no route")
			}
			ours, theirs := net.Pipe()
			d.conn = theirs
			running.Go(func() { d.server.ServeConn(ctx, theirs) })
			return lossyConn{ours, &d.loseNext, &d.wire}, nil
		}
		running.Go(func() {
			_, err := Run(ctx, d.screen, Options{Name: "sim", Avatar: d.fetch, Settings: setup.settings, Graphics: setup.graphics, Edit: setup.edit, Connect: func(string) (engine.Endpoint, engine.Config) {
				return engine.Endpoint{URL: "irc://sim.test", Dial: dial}, engine.Config{Nick: "me", SASL: setup.login, Channels: []engine.Channel{{Name: simulator.Channel}}}
			}})
			if err != nil {
				t.Error(err)
			}
		})
		test(d.wait(10 * time.Second))
	})
}

func (d *desk) fetch(_ context.Context, url string) (image.Image, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fetched = append(d.fetched, url)
	return simulator.Avatar(url)
}

func (d *desk) setDown(down bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.down = down
	if down {
		_ = d.conn.Close()
	}
}

func (d *desk) wait(duration time.Duration) *desk {
	time.Sleep(duration)
	synctest.Wait()
	return d
}

func (d *desk) send(event tcell.Event) *desk {
	if err := d.screen.PostEvent(event); err != nil {
		d.Fatal(err)
	}
	return d.wait(0)
}

func (d *desk) press(key tcell.Key, mod tcell.ModMask) *desk {
	return d.send(tcell.NewEventKey(key, 0, mod))
}

func (d *desk) alt(r rune) *desk { return d.send(tcell.NewEventKey(tcell.KeyRune, r, tcell.ModAlt)) }

// write types text, in which a line feed is Enter.
func (d *desk) write(text string) *desk {
	for _, r := range strings.ReplaceAll(text, "\n", "\r") {
		d.send(tcell.NewEventKey(tcell.KeyRune, r, tcell.ModNone))
	}
	return d
}

func (d *desk) hear(lines ...string) *desk {
	for _, line := range lines {
		d.server.Send(line)
	}
	return d.wait(2 * frameTime)
}

func (d *desk) text() string {
	var text strings.Builder
	width, height := d.screen.Size()
	for y := range height {
		for x := 0; x < width; {
			character, _, cells := d.screen.Get(x, y)
			text.WriteString(character)
			x += max(cells, 1)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// find returns where text first is on screen.
func (d *desk) find(text string) (x, y int) {
	d.Helper()
	before, _, _ := strings.Cut(d.shows(text).text(), text)
	return uniseg.StringWidth(before[strings.LastIndexByte(before, '\n')+1:]), strings.Count(before, "\n")
}

func (d *desk) styleOf(text string) tcell.Style {
	d.Helper()
	_, style, _ := d.screen.Get(d.find(text))
	return style
}

// shows checks that texts are on screen, in that order.
func (d *desk) shows(texts ...string) *desk {
	d.Helper()
	rest := d.text()
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			d.Fatalf("%q is not in its place on:\n%s", text, d.text())
		}
	}
	return d
}

func (d *desk) lacks(text string) *desk {
	d.Helper()
	if strings.Contains(d.text(), text) {
		d.Fatalf("%q is on:\n%s", text, d.text())
	}
	return d
}
