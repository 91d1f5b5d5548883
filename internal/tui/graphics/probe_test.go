package graphics

import (
	"context"
	"image"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gdamore/tcell/v2"
)

const (
	kittyOK = "\x1b_Gi=31;OK\x1b\\"
	plainDA = "\x1b[?62;22c"
	sixelDA = "\x1b[?63;1;4;22c"
)

func version(name string) string { return "\x1bP>|" + name + "\x1b\\" }

// probed starts a probe of a terminal that sends input a byte at a time after a delay, and then hangs up.
func probed(t *testing.T, delay time.Duration, input string) (p *probingTty, took time.Duration, keys string) {
	t.Helper()
	tty := newFakeTty()
	go func() {
		time.Sleep(delay)
		for i := range len(input) {
			_, _ = io.WriteString(tty.keyboard, input[i:i+1])
		}
		_ = tty.keyboard.Close()
	}()
	p, start := &probingTty{Tty: tty}, time.Now()
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	took = time.Since(start)
	read, _ := io.ReadAll(p)
	return p, took, string(read)
}

func TestAnswersChooseTheProtocol(t *testing.T) {
	for name, c := range map[string]struct {
		replies string
		prefer  Preference
		want    Support
	}{
		"kitty":         {kittyOK + version("kitty(0.41.1)") + "\x1b[6;17;8t\x1b[?62;c", Auto, Support{Protocol: KittyPlaceholders, Cell: image.Pt(8, 17)}},
		"old kitty":     {kittyOK + version("kitty(0.26.5)") + plainDA, Auto, Support{Protocol: KittyPlacements}},
		"ghostty":       {kittyOK + version("ghostty 1.1.3") + plainDA, Auto, Support{Protocol: KittyPlaceholders}},
		"both":          {kittyOK + version("WezTerm 20240203") + sixelDA, Auto, Support{Protocol: Sixel}},
		"both, told":    {kittyOK + version("WezTerm 20240203") + sixelDA, PreferKitty, Support{Protocol: KittyPlacements}},
		"xterm":         {version("XTerm(379)") + "\x1b[?1;0;16S" + sixelDA, Auto, Support{Protocol: Sixel, Registers: 16}},
		"refusals":      {"\x1b_Gi=31;ENOTSUP\x1b\\\x1b[?1;3;0S" + plainDA, Auto, Support{}},
		"class 4":       {"\x1b[?4;6c", Auto, Support{}},
		"nothing, told": {plainDA, PreferSixel, Support{Protocol: Sixel}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p, took, keys := probed(t, 0, "a\x1b[6;5~"+c.replies+"z")
				if got := p.answers.support(c.prefer); got != c.want || took != 0 {
					t.Errorf("got %+v after %v, want %+v at once", got, took, c.want)
				}
				if keys != "a\x1b[6;5~z" {
					t.Errorf("the keys are %q", keys)
				}
			})
		})
	}
}

func TestLateRepliesAreNotKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tty := newFakeTty()
		p, start := &probingTty{Tty: tty}, time.Now()
		if err := p.Start(); err != nil || time.Since(start) != answerTimeout || !strings.HasSuffix(tty.take(), "\x1b[c") {
			t.Fatalf("started after %v: %v", time.Since(start), err)
		}
		go func() {
			for _, chunk := range []string{"a" + kittyOK + "\x1bP>|kit", "ty(0.41.1)\x1b", "\\b\x1b[?6", "2;c", "c"} {
				_, _ = io.WriteString(tty.keyboard, chunk)
			}
			_ = tty.keyboard.Close()
		}()
		if keys, _ := io.ReadAll(p); string(keys) != "abc" {
			t.Errorf("the keys are %q", keys)
		}
		if err := p.Start(); err != nil || tty.take() != "" {
			t.Errorf("it asked again on resuming: %v", err)
		}
	})
}

func TestTmuxGetsOnlyPlaceholdersAndOnlyWithPassthrough(t *testing.T) {
	through := Support{Protocol: KittyPlaceholders, Tmux: true}
	for name, c := range map[string]struct {
		answers []tmuxAnswers
		prefer  Preference
		want    Support
	}{
		"allowed":        {[]tmuxAnswers{{true, "xterm-kitty", "kitty(0.41.1)"}}, Auto, through},
		"not allowed":    {[]tmuxAnswers{{false, "xterm-kitty", "kitty(0.41.1)"}}, PreferKitty, Support{}},
		"old kitty":      {[]tmuxAnswers{{true, "xterm-kitty", "kitty(0.26.5)"}}, Auto, Support{}},
		"just started":   {[]tmuxAnswers{{true, "xterm-kitty", ""}, {true, "xterm-kitty", "kitty(1.0.0)"}}, Auto, through},
		"never answered": {[]tmuxAnswers{{true, "xterm-kitty", ""}}, Auto, Support{}},
		"told":           {[]tmuxAnswers{{true, "xterm", ""}}, PreferKitty, through},
	} {
		synctest.Test(t, func(t *testing.T) {
			asked := -1
			got := tmuxSupport(t.Context(), c.prefer, func(context.Context) tmuxAnswers {
				asked++
				return c.answers[min(asked, len(c.answers)-1)]
			})
			if got != c.want {
				t.Errorf("%s: got %+v, want %+v", name, got, c.want)
			}
		})
	}
}

// A fakeTty is a terminal of 20 by 10 cells that records what it is sent.
type fakeTty struct {
	*io.PipeReader
	keyboard *io.PipeWriter
	cell     image.Point
	written  strings.Builder
}

func newFakeTty() *fakeTty {
	t := &fakeTty{}
	t.PipeReader, t.keyboard = io.Pipe()
	return t
}

func (t *fakeTty) Write(p []byte) (int, error) { return t.written.Write(p) }
func (*fakeTty) Start() error                  { return nil }
func (*fakeTty) Stop() error                   { return nil }
func (t *fakeTty) Drain() error                { return t.Close() }
func (*fakeTty) NotifyResize(func())           {}
func (t *fakeTty) WindowSize() (tcell.WindowSize, error) {
	return tcell.WindowSize{Width: 20, Height: 10, PixelWidth: 20 * t.cell.X, PixelHeight: 10 * t.cell.Y}, nil
}

func (t *fakeTty) take() string {
	defer t.written.Reset()
	return t.written.String()
}

// FuzzReplies checks that replies give no absurd size, and that what is typed before them is kept.
func FuzzReplies(f *testing.F) {
	f.Add(kittyOK + version("kitty(0.41.1)") + "\x1b[6;17;8t\x1b[?1;0;16S" + sixelDA)
	f.Add("a\x1b[6;99999999999;0t\x1b[?c")
	f.Fuzz(func(t *testing.T, input string) {
		synctest.Test(t, func(t *testing.T) {
			p, _, keys := probed(t, 0, input)
			if typed, _, _ := strings.Cut(input, "\x1b"); !strings.HasPrefix(keys, typed) || len(keys) > len(input) {
				t.Errorf("%q leaves the keys %q", input, keys)
			}
			if s := p.answers.support(Auto); min(s.Cell.X, s.Cell.Y, s.Registers) < 0 || max(s.Cell.X, s.Cell.Y, s.Registers) >= 1<<16 {
				t.Errorf("%q gives %+v", input, s)
			}
		})
	})
}
