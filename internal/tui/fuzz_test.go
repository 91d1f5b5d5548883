package tui

import (
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/pelletier/go-toml/v2"
)

// showsOnlyText fails if a control character has reached a cell.
func (d *desk) showsOnlyText() {
	d.Helper()
	if text := d.wait(time.Second).text(); strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
		d.Fatalf("the screen has a control character:\n%q", text)
	}
}

// FuzzSettings draws a conversation under any settings that pass the check.
func FuzzSettings(f *testing.F) {
	f.Add("layout = 'compact'\nname-width = 12\ntime-format = '%H:%M'\nhide-joins = true\npictures = 'off'\nalerts = ['bell']")
	f.Add("theme = 'light'\nnick-colors = ['red', '#102030', '17']\n[colors]\nerror = 'blue'\n[keys]\n'alt+x' = '/help'\n[aliases]\nj = '/join $1'")
	f.Fuzz(func(t *testing.T, text string) {
		var settings Settings
		if err := toml.Unmarshal([]byte(text), &settings); err != nil || settings.Validate() != nil {
			return
		}
		settings.NotifyCommand = nil // it would be run
		atDeskWith(t, deskSetup{members: 3, settings: settings}, func(d *desk) {
			d.hear(":bo!u@h PRIVMSG #demo :me: hello", ":bo!u@h PART #demo").showsOnlyText()
		})
	})
}

// FuzzConversation types any command, and then has the server send any lines.
func FuzzConversation(f *testing.F) {
	f.Add("/bans", "367 me #demo a!*@* bo 1700000000\n728 me #demo q $a:x bo 1\n368 me #demo :End")
	f.Add("/whowas bo", "314 me bo u h * :Bo\n312 me bo irc.test :Mon Jan 4 10:00:00 2027\n369 me bo :End")
	f.Add("/whois bo", "311 me bo u h * :Bo\n317 me bo 5 1700000000 :idle\n319 me bo :@#a +#b\n318 me bo :End")
	f.Add("/list >2", "322 me #a 5 :\x0304,05topic\n323 me :End")
	f.Add("/ignore bo #demo", "@msgid=a :bo!u@h PRIVMSG #demo :\x01ACTION \x1b[2J\x01\n@+draft/react=x;+draft/reply=a :bo!u@h TAGMSG #demo\n:bo!u@h REDACT #demo a")
	f.Add("/kickban bo go away", ":bo!u@h MODE #demo +ovb-k me me x y\n:bo!u@h TOPIC #demo :t\n:bo!u@h NICK cy\nMETADATA cy display-name * :C\n:cy!u@h KICK #demo me")
	f.Fuzz(func(t *testing.T, typed, heard string) {
		if len(typed) > 100 || strings.ContainsFunc(typed, unicode.IsControl) {
			return // a key may suspend the process
		}
		atDesk(t, 3, func(d *desk) { d.write(typed + "\n").hear(strings.Split(heard, "\n")...).showsOnlyText() })
	})
}
