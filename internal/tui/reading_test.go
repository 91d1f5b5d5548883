package tui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
)

func reading(t *testing.T, test func(*desk)) {
	t.Helper()
	atDeskWith(t, deskSetup{}, test)
}

func at(clock string) string { return "@time=2000-01-05T" + clock + ".000Z" }

// shown returns a time of 5 January as the client shows it.
func shown(clock string) string {
	t, _ := time.Parse(time.DateTime, "2000-01-05 "+clock)
	return t.Local().Format("15:04")
}

func TestTextStartsInOneColumnAndARunIsNamedOnce(t *testing.T) {
	reading(t, func(d *desk) {
		long := strings.Repeat("x", 30)
		d.hear(":bo!u@h JOIN #demo", ":irc METADATA bo display-name * :Bo Lind", ":bo!u@h PRIVMSG #demo :one", ":bo!u@h PRIVMSG #demo :two",
			":cynthia!u@h PRIVMSG #demo :three "+strings.Repeat("and ", 20)+"wrapped", ":"+long+"!u@h PRIVMSG #demo :four", ":bo!u@h PRIVMSG #demo :five")
		d.shows("bo (Bo Lind) │ one", "   │ two", "cynthia │ three", long, "│ four", "bo (Bo Lind) │ five")
		column, _ := d.find("│ one")
		for _, text := range []string{"│ two", "│ three", "│ and", "│ four", "│ five"} {
			if x, _ := d.find(text); x != column {
				t.Errorf("%q is in column %d, not %d:\n%s", text, x, column, d.text())
			}
		}
		d.press(tcell.KeyF4, 0).shows("bo (Bo Lind): one", "bo (Bo Lind): two")
	})
}

func TestRunIsNamedAgainAtTheTopOfTheScreenAndAfterAPause(t *testing.T) {
	reading(t, func(d *desk) {
		for i := range 50 {
			d.hear(fmt.Sprintf(":bo!u@h PRIVMSG #demo :line %d.", i))
		}
		d.shows("bo │ line 32.", "  │ line 33.").wait(runPause + time.Second)
		d.hear(":bo!u@h PRIVMSG #demo :later").shows("bo │ later")
	})
}

func TestNarrowScreenIsCompact(t *testing.T) {
	reading(t, func(d *desk) {
		d.screen.SetSize(45, 21)
		d.send(tcell.NewEventResize(45, 21)).hear(":bo!u@h PRIVMSG #demo :hi").shows("bo: hi")
	})
}

func TestComingsAndGoingsSayWhatHappenedAndWhen(t *testing.T) {
	reading(t, func(d *desk) {
		d.hear(at("12:00:01")+" :amy!u@h JOIN #demo", at("12:07:01")+" :amy!u@h PART #demo", at("12:07:20")+" :amy!u@h JOIN #demo",
			at("12:30:00")+" :amy!u@h QUIT :Ping timeout")
		d.shows(shown("12:00:01"), "amy joined", shown("12:07:01"), "amy left and rejoined", shown("12:30:00"), "amy quit (Ping timeout)")
	})
}

func TestJoinsOfSilentPeopleCanBeHidden(t *testing.T) {
	reading(t, func(d *desk) {
		d.hear(at("11:00:00")+" :cy!u@h JOIN #demo", at("11:00:00")+" :cy!u@h PRIVMSG #demo :long ago", at("12:00:00")+" :bo!u@h JOIN #demo",
			at("12:01:00")+" :bo!u@h PRIVMSG #demo :lately", at("12:02:00")+" :bo!u@h NICK rob", at("12:03:00")+" :lurker!u@h JOIN #demo",
			at("12:04:00")+" :cy!u@h PART #demo", at("12:04:00")+" :rob!u@h PART #demo")
		d.alt('=').shows("bo is now rob", "│ rob left").lacks("lurker joined").lacks("cy and")
		d.alt('=').shows("lurker joined", "cy and rob left")
	})
}

func TestDeletedMessageIsNobodysWords(t *testing.T) {
	reading(t, func(d *desk) {
		d.hear("@msgid=a :dana!u@h PRIVMSG #demo :oops", ":dana!u@h REDACT #demo a", ":dana!u@h PRIVMSG #demo :A message from dana was deleted")
		d.shows("· │ A message from dana was deleted", "dana │ A message from dana was deleted").lacks("oops")
	})
}

func TestKickIsMarkedUntilWeAreBack(t *testing.T) {
	reading(t, func(d *desk) {
		d.hear(":op!u@h KICK #demo me :enough").shows("#demo", "kicked │! op kicked you", "op kicked me: enough")
		d.hear(":me!u@h JOIN #demo").lacks("kicked │").lacks("kicked you")
	})
}

func TestStatusLineAndBufferNumbers(t *testing.T) {
	reading(t, func(d *desk) {
		d.hear(":irc 005 me CHANMODES=b,k,l,nt :are supported", ":me MODE me +iw", ":irc MODE #demo +ko secret me", ":irc 306 me :You are away")
		d.press(tcell.KeyCtrlL, 0).shows("1 sim", "2  #demo", "@me +iw · away · #demo +", "k", " · lag 0 ms")
		if _, y := d.find("@me +iw"); strings.Contains(strings.Split(d.text(), "\n")[y], "secret") {
			t.Error("the status line has the key")
		}
		d.setDown(true)
		d.wait(time.Second).write("one\n").write("two\n").shows("offline · 2 queued")
		d.alt('1').shows("│ sim")
	})
}

func TestLinkSurvivesWrappingAndCanBePicked(t *testing.T) {
	reading(t, func(d *desk) {
		link := "https://example.org/wiki/Été_(" + strings.Repeat("long", 20) + "_end)"
		d.hear(":bo!u@h PRIVMSG #demo :see (https://example.org/a), or " + link + ".")
		first, last := d.styleOf("https://example.org/w"), d.styleOf("d)")
		if first != last || first != first.Url(strings.Replace(link, "Été", "%C3%89t%C3%A9", 1)) || first == first.UrlId("") {
			t.Errorf("the link's rows are %+v and %+v", first, last)
		}
		for typed, want := range map[string]string{"wiki": link, "org/a bo": "https://example.org/a"} {
			d.alt('l').write(typed + "\n").shows("Copied")
			if got := string(d.screen.GetClipboardData()); got != want {
				t.Errorf("copied %q", got)
			}
		}
	})
}

func TestCopyTakesTheSelectedMessageAsPlainText(t *testing.T) {
	reading(t, func(d *desk) {
		d.hear(":bo!u@h PRIVMSG #demo :\x02bold\x02 \x1b[201~", ":cy!u@h PRIVMSG #demo :last")
		d.press(tcell.KeyUp, tcell.ModCtrl).press(tcell.KeyUp, tcell.ModCtrl).alt('w')
		if got := string(d.screen.GetClipboardData()); got != "bold \uFFFD[201~" {
			t.Errorf("copied %q", got)
		}
	})
}

func TestMentionsAreGatheredAndLeadToTheirContext(t *testing.T) {
	reading(t, func(d *desk) {
		d.hear("@msgid=a :bo!u@h PRIVMSG #demo :before", "@msgid=b :bo!u@h PRIVMSG #demo :me: first")
		for i := range 50 {
			d.hear(fmt.Sprintf(":cy!u@h PRIVMSG #demo :line %d.", i))
		}
		d.write("/join #other\n").wait(time.Second).hear(":di!u@h PRIVMSG #other :and me again", "@msgid=c :di!u@h PRIVMSG #other :me: gone", ":di!u@h REDACT #other c")
		d.alt('m').shows("4 Mentions", "bo │ sim/#demo me: first", "di │ sim/#other and me again").lacks("line 49").lacks("gone")
		d.press(tcell.KeyUp, tcell.ModCtrl).write("\n").shows("│ #demo", "before", "▶", "me: first", "line 0.").lacks("line 49")
		d.write("plain\n").wait(time.Second).shows("me │ plain").lacks("╭")
	})
}

func TestPanelsTakeOnlyWhatTheyNeedAndDoNotShrink(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.screen.SetSize(110, 21)
		d.send(tcell.NewEventResize(110, 21))
		width := func() int {
			left, _ := d.find("│ #demo")
			right, _ := d.find("F1 help")
			return right + len("F1 help") - left
		}
		if got := width(); got < 85 {
			t.Errorf("the conversation has %d of 110 columns", got)
		}
		d.hear(":a_rather_long_nick!u@h JOIN #demo").shows("a_rather_long_nick\n")
		before := width()
		if d.hear(":a_rather_long_nick!u@h PART #demo"); width() != before {
			t.Errorf("it went from %d to %d columns", before, width())
		}
	})
}

func TestCommandsTypedAmongMentionsShowTheirAnswer(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.hear(":bo!u@h PRIVMSG #demo :me: look").alt('m').write("/names\n").shows("no members to list")
		d.write("/mode #demo\n").wait(time.Second).shows("│ sim", "The modes of #demo are")
	})
}
