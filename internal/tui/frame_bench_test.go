package tui

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/gdamore/tcell/v2/terminfo"

	"example.com/sluice/engine"
	"example.com/sluice/internal/simulator"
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
	return tcell.WindowSize{Width: 200, Height: 60}, nil
}

// crowded returns a client in a channel of 10,000 members and 100,000 lines.
func crowded(b *testing.B) *ui {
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
	server := simulator.New(simulator.Options{Members: 10_000})
	dial := func(context.Context, string, string) (net.Conn, error) {
		ours, theirs := net.Pipe()
		go server.ServeConn(b.Context(), theirs)
		return ours, nil
	}
	u, err := newUI(b.Context(), screen, Options{Connect: func(string) (engine.Endpoint, engine.Config) {
		return engine.Endpoint{URL: "irc://sim.test", Dial: dial}, engine.Config{Nick: "me", Channels: []engine.Channel{{Name: simulator.Channel}}}
	}})
	if err != nil {
		b.Fatal(err)
	}
	for len(u.current.sortedMembers()) < 10_000 {
		(<-u.calls)()
	}
	members, start := u.current.sortedMembers(), time.Now()
	for i := range 100_000 {
		text := strings.Repeat("some \x02ordinary\x02 words, 日本語 ", 1+i%7) + "https://example.org/" + fmt.Sprint(i)
		u.current.add(&line{id: fmt.Sprint(i), time: start.Add(time.Duration(i) * time.Second), nick: members[i*7%len(members)].nick, text: text}, false)
	}
	u.draw()
	return u
}

// BenchmarkKeyToFrame includes the terminal's escape sequences.
func BenchmarkKeyToFrame(b *testing.B) {
	u := crowded(b)
	key := func(k tcell.Key, r rune, mod tcell.ModMask) { u.handleInput(tcell.NewEventKey(k, r, mod)) }
	for _, c := range []struct {
		name  string
		press func(i int)
	}{
		{"typing", func(i int) { key([]tcell.Key{tcell.KeyRune, tcell.KeyBackspace}[i%2], 'x', 0) }},
		{"scrolling lines", func(i int) { key([]tcell.Key{tcell.KeyPgUp, tcell.KeyPgDn}[i/1000%2], 0, 0) }},
		{"scrolling members", func(i int) { key([]tcell.Key{tcell.KeyPgDn, tcell.KeyPgUp}[i/150%2], 0, tcell.ModAlt) }},
		{"typing as members change", func(int) { u.current.members.touch(u.current.members.sorted[5000].nick); key(tcell.KeyCtrlE, 0, 0) }},
		{"completing", func(int) { u.editor.set("qx"); key(tcell.KeyTab, 0, 0) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				c.press(i)
				u.draw()
			}
		})
	}
}
