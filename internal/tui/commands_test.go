package tui

import (
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
)

// sends types a command, and checks that it makes the client send line.
func (d *desk) sends(command, line string) {
	d.Helper()
	d.wire.take()
	d.write(command + "\n").wait(5 * time.Second)
	if sent := d.wire.take(); !strings.Contains(sent, line+"\r\n") {
		d.Errorf("%s sent %q, want %q", command, sent, line)
	}
}

func TestCommandsActOnTheTargetThatTheyName(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		for command, line := range map[string]string{
			"/mode me +i":            "MODE me +i",
			"/mode +m":               "MODE #demo +m",
			"/mode #other +l 5":      "MODE #other +l 5",
			"/topic #other new text": "TOPIC #other :new text",
			"/kick #other bo go now": "KICK #other bo :go now",
			"/invite bo #other":      "INVITE bo #other",
			"/op #other al bo":       "MODE #other +oo al bo",
			"/knock #other :let me":  "KNOCK #other :let me",
		} {
			d.sends(command, line)
		}
		for command, refusal := range map[string]string{
			"/part #other": "you are not in #other", "/mute bo": "there is no buffer bo", "/redact bo": "takes no argument",
			" /oper me secret": "not sent", "/:x PRIVMSG #demo :hi": "there is no /:x",
		} {
			d.write(command+"\n").shows(refusal).press(tcell.KeyCtrlC, 0)
		}
	})
}

func TestPasswordsInCommandsAreNeitherShownNorRecalled(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		for _, command := range []string{"/oper me hunter2", "/nickserv identify hunter2", "/cs identify #demo hunter2", "/chanserv identify #demo hunter2"} {
			d.write(command+"\n").wait(5*time.Second).press(tcell.KeyUp, 0).lacks("hunter2")
		}
	})
}

func TestABanOfEveryoneOrOfUsIsConfirmed(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.hear(":irc.test 005 me CHANMODES=b,,,nt :are supported")
		d.write("/ban *\n").shows("*!*@* matches everyone").press(tcell.KeyEscape, 0)
		d.write("/ban m*\n").shows("m*!*@* matches you").wait(time.Second)
		if sent := d.wire.take(); strings.Contains(sent, "+b") {
			d.Errorf("sent %q unasked", sent)
		}
		d.sends("", "MODE #demo +b m*!*@*")
	})
}

func TestProfileOffersOnlyWhatWeMayDo(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.hear(":bo!b@home.test JOIN #demo", ":irc.test MODE #demo -o me")
		d.write("/whois bo\n").shows("ignore").lacks("kick").press(tcell.KeyEscape, 0)
		d.hear(":irc.test MODE #demo +o me")
		d.write("/whois bo\n").shows("kick").lacks("quiet").write("k").shows("Kick bo from #demo?")
		d.sends("", "KICK #demo bo")
	})
}

func TestClearHidesLinesUntilTheUserScrollsBack(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.hear(":bo!b@h PRIVMSG #demo :before").write("/clear\n").hear(":bo!b@h PRIVMSG #demo :after").shows("after").lacks("before")
		d.press(tcell.KeyPgUp, 0).shows("before", "after")
	})
}

func TestChannelListFiltersAndJoins(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.write("/list\n").wait(time.Second).hear().shows("Users↓", "#room2", "#room1").press(tcell.KeyBacktab, 0).shows("#room1", "#room2")
		d.write("ROOM2").lacks("#room1").sends("", "JOIN #room2")
	})
}

func TestDisconnectLastsUntilReconnect(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.write("/disconnect\n").wait(time.Hour).shows("disconnected on request")
		d.sends("/reconnect", "NICK me")
	})
}
