package tui

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
)

func (d *desk) ctrl(r rune) *desk { return d.send(tcell.NewEventKey(tcell.KeyRune, r, tcell.ModCtrl)) }

func (d *desk) pasteText(text string) *desk {
	return d.send(tcell.NewEventPaste(true)).write(text).send(tcell.NewEventPaste(false))
}

func TestNoDefaultKeyHasTwoActions(t *testing.T) {
	seen := map[string]string{}
	for _, action := range keyActions() {
		for key := range strings.FieldsSeq(action.keys) {
			if name, err := parseKey(key); name != key || seen[key] != "" {
				t.Errorf("%s of %s is read as %q (%v), and taken by %q", key, action.name, name, err, seen[key])
			}
			seen[key] = action.name
		}
	}
}

func TestCtrlKAndCtrlFEditOnlyBeforeText(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.write("my draft").ctrl('a').ctrl('f').ctrl('f').ctrl('k').shows("› my ").lacks("draft").lacks("Go to")
		d.ctrl('k').shows("Go to").press(tcell.KeyEscape, 0).ctrl('y').shows("› my draft")
		d.ctrl('f').shows("Search history").write("word\n").lacks("Search history").shows("› my draft")
		d.ctrl('c').lacks("my draft").ctrl('z').shows("› my draft")
		d.ctrl('c').ctrl('f').shows("› /search")
	})
}

func TestSearchingEarlierInput(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.write("first thing\nsecond\ndraft").wait(time.Second).ctrl('r').write("fir").shows("Search input: fir", "› first thing")
		d.write("x").shows("No more input has: firx").press(tcell.KeyEscape, 0).shows("› draft")
		d.ctrl('r').write("sec\n").shows("› second").lacks("Search input")
	})
}

func TestEmojiCandidatesAreShownAndChosen(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.write("so :p").lacks("Tab: ").ctrl('w').write(":smil").shows("Tab: 😄 :smile:", "😃 :smiley:")
		d.press(tcell.KeyTab, 0).press(tcell.KeyTab, 0).shows("› so 😃").press(tcell.KeyBacktab, 0).shows(":smiley:", "› so 😄")
		d.write(" :+1:").press(tcell.KeyTab, 0).write("\n").wait(time.Second).shows("me: so 😄 👍").lacks(":smile")
	})
}

func TestFormattingIsVisibleInTheInput(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.ctrl('b').write("fat").alt('i').write("slant").alt('o').alt('k').write("4red").alt('k').alt('s').write("gone").alt('o').pasteText("\x1fline\x0f")
		check := func() {
			t.Helper()
			for text, want := range map[string]tcell.AttrMask{"fat": tcell.AttrBold, "slant": tcell.AttrBold | tcell.AttrItalic, "gone": tcell.AttrStrikeThrough, "line": tcell.AttrUnderline} {
				if _, _, got := d.styleOf(text).Decompose(); got != want {
					t.Errorf("%s has the attributes %b, want %b", text, got, want)
				}
			}
			if colour, _, _ := d.styleOf("red").Decompose(); colour == tcell.ColorDefault {
				t.Error("red has no colour")
			}
		}
		d.shows("› BfatIslantOC4redCSgoneOUlineO")
		check()
		d.write("\n").wait(time.Second).shows("me: fatslantredgoneline")
		check()
	})
}

func TestInputOfSeveralLinesIsNeverACommand(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.write("/part").press(tcell.KeyEnter, tcell.ModAlt).write("/quit").shows("Send 2 lines", "› /part", "/quit")
		d.write("\n").wait(time.Second).shows("me: /part", "/quit").lacks("Send 2")
		d.send(tcell.NewEventPaste(true)).write("dos\r").press(tcell.KeyCtrlJ, 0).write("lines").send(tcell.NewEventPaste(false)).shows("Send 2 lines").ctrl('c')
		d.write("start "+strings.Repeat("and so on ", 30)+"finish").shows("› start", "finish")
		d.pasteText(strings.Repeat("\nmore", 20)).shows("↑ more").lacks("finish").press(tcell.KeyHome, tcell.ModCtrl).shows("› start", "↓ more")
	})
}

func TestNoKeyBringsBackAPassword(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.write("/ns identify hunter2").ctrl('w').ctrl('y').write("\n").wait(time.Second)
		d.ctrl('y').lacks("hunter2").ctrl('z').ctrl('z').lacks("hunter2").press(tcell.KeyUp, 0).lacks("hunter2").ctrl('c')
	})
	atDesk(t, 0, func(d *desk) {
		d.write("/query NickServ\n").pasteText("help\nidentify hunter2\nhelp").write("\n").lacks("hunter2").wait(5 * time.Second).lacks("hunter2")
		d.press(tcell.KeyUp, 0).lacks("hunter2")
	})
}

func TestWhileTheEditorRunsNothingIsDrawnOrLostOrRead(t *testing.T) {
	var done chan error
	edit := func(_ context.Context, text string) (string, error) { return text + ", edited", <-done }
	atDeskWith(t, deskSetup{edit: edit, settings: Settings{Layout: "compact"}}, func(d *desk) {
		done = make(chan error)
		frames := d.write("draft").screen.frames.Load()
		d.ctrl('x').write("typed ahead\n")
		for range 600 {
			d.server.Send(":bo!u@h PRIVMSG #demo :chatter")
		}
		d.hear(":bo!u@h PRIVMSG #demo :me: still there?").wait(10 * time.Minute)
		if d.screen.frames.Load() != frames || !strings.Contains(d.screen.tty.take(), "still there?") {
			t.Error("a frame was drawn, or the mention counted as seen")
		}
		done <- nil
		d.wait(time.Second).shows("still there?", "› draft, edited").lacks("typed ahead").lacks("Offline")
		d.ctrl('x')
		done <- errors.New("vi: exit status 1")
		d.wait(time.Second).shows("the input is unchanged: vi", "› draft, edited ").ctrl('z').lacks("edited")
	})
}
