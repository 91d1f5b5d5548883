package tui

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"

	"example.com/sluice/internal/config"
)

func TestMistakeInASettingNamesItsKey(t *testing.T) {
	one := func(key, value string) map[string]string { return map[string]string{key: value} }
	for want, settings := range map[string]Settings{
		"layout: aligned, auto, compact":  {Layout: "wide"},
		"name-width: 4 to 64":             {NameWidth: -1},
		"time-format: strftime":           {TimeFormat: "15:04"},
		"theme: dark, default":            {Theme: "neon"},
		"nick-colors: not a colour":       {NickColors: []string{"red", "256"}},
		"colors.accent: not a colour":     {Colors: one("accent", "#12")},
		"colors.link: there is one for":   {Colors: one("link", "red")},
		"alerts: bell, desktop, title":    {Alerts: &[]string{"sound"}},
		"notify-command: no variable":     {NotifyCommand: []string{"x", "{body}"}},
		"notify-command: cannot come":     {NotifyCommand: []string{"{text}"}},
		"keys.Hyper+X: there is no key":   {Keys: one("Hyper+X", "help")},
		"keys.x: types text":              {Keys: one("x", "help")},
		"keys.F5: there is no action":     {Keys: one("F5", "join #go")},
		"aliases.a b: one word":           {Aliases: one("a b", "/join")},
		"aliases.hi: begins with a slash": {Aliases: one("hi", "hello")},
		"aliases.hi: no variable $chan":   {Aliases: one("hi", "/msg $chan hi")},
	} {
		key, text, _ := strings.Cut(want, ": ")
		err, ok := errors.AsType[*config.SettingError](settings.Validate())
		if !ok || strings.Join(err.Key, ".") != key || !strings.Contains(err.Error(), text) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func TestEachDefaultKeyIsBoundOnceAndCanBeWritten(t *testing.T) {
	taken := map[string]string{}
	for _, action := range keyActions() {
		for key := range strings.FieldsSeq(action.keys) {
			if parsed, err := parseKey(strings.ToLower(key)); parsed != key || taken[key] != "" {
				t.Errorf("%s of %s is read as %q (%v), and is also bound to %q", key, action.name, parsed, err, taken[key])
			}
			taken[key] = action.name
		}
	}
}

func TestKeysAndAliasesCanBeChanged(t *testing.T) {
	atDeskWith(t, deskSetup{settings: Settings{
		Keys:    map[string]string{"meta-g": "/greet all", "ctrl-t": "beginning-of-line", "Ctrl+K": "none", "F9": "help", "F1": "none"},
		Aliases: map[string]string{"greet": "/say hello $1, from $nick in $channel: $2- for $$1", "me": "/me really"},
	}}, func(d *desk) {
		d.shows("F9 help").alt('g').wait(time.Second).shows("hello all, from me in #demo:  for $1")
		d.write("/greet\n").shows("needs $1").press(tcell.KeyCtrlU, 0)
		d.write("waves").press(tcell.KeyCtrlT, 0).write("/me \n").wait(time.Second).shows("* really waves")
		d.press(tcell.KeyCtrlK, 0).lacks("Go to")
	})
}

func TestLookCanBeChanged(t *testing.T) {
	atDeskWith(t, deskSetup{settings: Settings{
		TimeFormat: "<%Ss>", NameWidth: 6, HideJoins: true, Theme: "light", NickColors: []string{"teal"},
		Colors: map[string]string{"faint": "#102030", "background": "230"},
	}}, func(d *desk) {
		d.hear(at("12:00:07")+" :bo!u@h PRIVMSG #demo :hi", at("12:00:08")+" :lurker!u@h JOIN #demo").shows("<07s> Bo     bo │ hi").lacks("lurker joined")
		if fore, back, _ := d.styleOf("<07s>").Decompose(); fore.Hex() != 0x102030 || back != tcell.PaletteColor(230) || foreground(d.styleOf("bo │")) != tcell.ColorTeal {
			t.Errorf("the time is %v on %v", fore, back)
		}
	})
}

func TestMentionAlertsOnlyWhileItIsUnseen(t *testing.T) {
	for _, name := range []string{"TMUX", "TERM", "VTE_VERSION", "KONSOLE_VERSION"} {
		t.Setenv(name, "")
	}
	reading(t, func(d *desk) {
		d.hear(":bo!u@h PRIVMSG #demo :me: seen")
		if sent := d.screen.tty.take(); strings.Contains(sent, "]9;") || d.screen.GetTitle() != "#demo – Sluice" {
			t.Errorf("sent %q, with the title %q", sent, d.screen.GetTitle())
		}
		d.send(tcell.NewEventFocus(false)).hear(":bo!u@h PRIVMSG #demo :me: a;b\a\x1b]0;x").shows("@1")
		if sent := d.screen.tty.take(); sent != "\x1b]9;bo in #demo: me: a,b\uFFFD\uFFFD]0,x\a" || d.screen.GetTitle() != "(1) bo in #demo – Sluice" {
			t.Errorf("sent %q, with the title %q", sent, d.screen.GetTitle())
		}
		d.hear(slices.Repeat([]string{":bo!u@h PRIVMSG #demo :me: flood"}, 50)...).shows("@51")
		if count := strings.Count(d.screen.tty.take(), "]9;"); count >= alertBurst {
			t.Errorf("%d more notifications", count)
		}
		d.send(tcell.NewEventFocus(true)).lacks("@51")
		if title := d.screen.GetTitle(); title != "#demo – Sluice" {
			t.Errorf("the title is %q", title)
		}
	})
}

func TestAlertsCanBeTurnedOff(t *testing.T) {
	atDeskWith(t, deskSetup{settings: Settings{Alerts: &[]string{}}}, func(d *desk) {
		d.hear(":bo!u@h PRIVMSG me :hi").shows("@1")
		if sent := d.screen.tty.take(); strings.Contains(sent, "hi") || d.screen.GetTitle() != "" || d.screen.bells.Load() > 0 {
			t.Errorf("sent %q, the title %q and %d bells", sent, d.screen.GetTitle(), d.screen.bells.Load())
		}
	})
}

func TestNotifyCommandsArgumentsStayText(t *testing.T) {
	m := &mention{title: "bo in #go", text: "--exec={nick} $(reboot)", nick: "bo"}
	got := m.fill([]string{"notify-send", "--app-name={nick}", "{title}", "{text}"})
	if want := []string{"notify-send", "--app-name=bo", "bo in #go", " --exec={nick} $(reboot)"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
