package tui

import (
	"context"
	"fmt"
	"image"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/gdamore/tcell/v2/terminfo"

	"example.com/sluice/engine"
	"example.com/sluice/internal/simulator"
	"example.com/sluice/internal/tui/graphics"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// A sink is a terminal of 200 by 60 that discards what it is sent.
type sink struct {
	*io.PipeReader
}

func (sink) Write(p []byte) (int, error) { return len(p), nil }
func (sink) Start() error                { return nil }
func (sink) Stop() error                 { return nil }
func (s sink) Drain() error              { return s.Close() }
func (sink) NotifyResize(func())         {}
func (sink) WindowSize() (tcell.WindowSize, error) {
	return tcell.WindowSize{Width: 200, Height: 60, PixelWidth: 2000, PixelHeight: 1200}, nil
}

// crowded returns a client in a channel of 10,000 members and 100,000 lines. All of them have a picture.
func crowded(b *testing.B, protocol graphics.Protocol) (*ui, *simulator.Server) {
	b.Helper()
	info, err := terminfo.LookupTerminfo("xterm-256color")
	if err != nil {
		b.Fatal(err)
	}
	keys, _ := io.Pipe()
	screen, err := tcell.NewTerminfoScreenFromTtyTerminfo(sink{keys}, info)
	if err != nil || screen.Init() != nil {
		b.Fatal("no screen: ", err)
	}
	b.Cleanup(screen.Fini)
	server := simulator.New(simulator.Options{Members: 10_000, Listed: 50_000})
	dial := func(context.Context, string, string) (net.Conn, error) {
		ours, theirs := net.Pipe()
		go server.ServeConn(b.Context(), theirs)
		return ours, nil
	}
	connect := func(string) (engine.Endpoint, engine.Config) {
		return engine.Endpoint{URL: "irc://sim.test", Dial: dial}, engine.Config{Nick: "me", Channels: []engine.Channel{{Name: simulator.Channel}}}
	}
	fetch := func(_ context.Context, url string) (image.Image, error) { return simulator.Avatar(url) }
	u, err := newUI(b.Context(), func() {}, screen, Options{Connect: connect, Avatar: fetch, AllAvatars: true, Graphics: graphics.Support{Protocol: protocol}})
	if err != nil {
		b.Fatal(err)
	}
	for len(u.chat.Current.Members.Sorted()) < 10_000 {
		(<-u.chat.Loop.Calls())()
	}
	members, start := u.chat.Current.Members.Sorted(), time.Now()
	loadPictures(u, server)
	server.Send("BATCH +h chathistory " + simulator.Channel) // replayed, so that the speakers are not looked up meanwhile
	for i := range 100_000 {
		text := strings.Repeat("some \x02ordinary\x02 words, 日本語 ", 1+i%7) + "https://example.org/" + fmt.Sprint(i)
		at := start.Add(time.Duration(i) * time.Second).UTC().Format(wire.TimeFormat)
		server.Send(fmt.Sprintf("@batch=h;msgid=%d;time=%s :%s PRIVMSG %s :%s", i, at, members[i*7%len(members)].Nick, simulator.Channel, text))
		for i%1000 == 999 && u.chat.Current.Lines.ByID(fmt.Sprint(i)) == nil {
			(<-u.chat.Loop.Calls())()
		}
	}
	server.Send("BATCH -h")
	drawFrame(u)
	return u, server
}

// loadPictures shares out as many pictures as the cache holds, and waits until they are ready to be shown.
func loadPictures(u *ui, server *simulator.Server) {
	for i, m := range u.chat.Current.Members.Sorted() {
		url := fmt.Sprintf("https://avatars.invalid/face%d.png", i%maxPictures)
		server.Send(":sim.test METADATA " + m.Nick + " avatar * :" + url)
		for u.network().Profiles.Of(m.Nick).Get(metadata.Avatar) != url {
			(<-u.chat.Loop.Calls())()
		}
		for !u.canvas.pictures.Format().Coarse() && u.avatars.icon(m.Nick, u.network().Profiles.Of(m.Nick))[0].style == iconStyle(m.Nick) {
			(<-u.chat.Loop.Calls())()
		}
	}
}

// BenchmarkKeyToFrame includes the terminal's escape sequences.
func BenchmarkKeyToFrame(b *testing.B) {
	for protocol, name := range []string{
		graphics.Blocks: "initials", graphics.Sixel: "sixel", graphics.KittyPlacements: "placements", graphics.KittyPlaceholders: "placeholders",
	} {
		b.Run(name, func(b *testing.B) { benchmarkKeys(b, graphics.Protocol(protocol)) })
	}
}

func benchmarkKeys(b *testing.B, protocol graphics.Protocol) {
	b.Helper()
	u, server := crowded(b, protocol)
	nick := u.chat.Current.Members.Sorted()[5000].Nick
	key := func(k tcell.Key, r rune, mod tcell.ModMask) { u.handleInput(tcell.NewEventKey(k, r, mod)) }
	for _, c := range []struct {
		name  string
		press func(i int)
	}{
		{"typing", func(i int) { key([]tcell.Key{tcell.KeyRune, tcell.KeyBackspace}[i%2], 'x', 0) }},
		{"scrolling lines", func(i int) { key([]tcell.Key{tcell.KeyPgUp, tcell.KeyPgDn}[i/1000%2], 0, 0) }},
		{"scrolling members", func(i int) { key([]tcell.Key{tcell.KeyPgDn, tcell.KeyPgUp}[i/150%2], 0, tcell.ModAlt) }},
		{"typing as members change", func(int) {
			server.Send(":" + nick + " AWAY")
			(<-u.chat.Loop.Calls())()
			key(tcell.KeyCtrlE, 0, 0)
		}},
		{"completing", func(int) { u.editor.Set("qx"); key(tcell.KeyTab, 0, 0) }},
		{"completing an emoji", func(int) { u.editor.Set(":sm"); key(tcell.KeyTab, 0, 0) }},
		{"editing the longest paste", func(i int) {
			if i == 0 {
				u.editor.Set(strings.Repeat("\x02some\x02 日本語 ", MaxPaste/11))
			}
			key([]tcell.Key{tcell.KeyRune, tcell.KeyLeft, tcell.KeyBackspace}[i%3], 'x', 0)
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				c.press(i)
				drawFrame(u)
			}
		})
	}
}
