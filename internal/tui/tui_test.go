package tui

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"

	"example.com/sluice/engine"
	"example.com/sluice/internal/chat"
	"example.com/sluice/internal/textio"
)

var memberRow = regexp.MustCompile(`│[ @+]\S\S? ?([a-z]+_[a-z0-9_]+)[^│]*\n`)

func (d *desk) members() (nicks []string) {
	for _, match := range memberRow.FindAllStringSubmatch(d.text(), -1) {
		nicks = append(nicks, match[1])
	}
	return nicks
}

func TestOnlyTheRowsAtRestAreLookedUpTopFirst(t *testing.T) {
	atDesk(t, 500, func(d *desk) {
		want := d.shows("1–20 of 501").members()
		for range 10 {
			d.press(tcell.KeyPgDn, tcell.ModAlt).wait(chat.ScrollPause - time.Millisecond)
		}
		if got := d.server.Lookups(); len(want) != 20 || !slices.Equal(got, want) {
			t.Fatalf("while scrolling: looked up %v, want %v", got, want)
		}
		want = append(want, d.wait(time.Minute).shows("201–220 of 501").members()...)
		if got := d.server.Lookups(); !slices.Equal(got, want) {
			t.Errorf("at rest: looked up %v, want %v", got, want)
		}
	})
}

func TestTallListIsLookedUpToItsLastRow(t *testing.T) {
	atDesk(t, 500, func(d *desk) {
		d.screen.SetSize(120, 81)
		d.send(tcell.NewEventResize(120, 81)).wait(time.Minute)
		if got := d.server.Lookups(); len(got) != 80 {
			t.Errorf("looked up %d of 80 rows", len(got))
		}
	})
}

func TestIdleClientDrawsNothing(t *testing.T) {
	atDesk(t, 50, func(d *desk) {
		before := d.screen.frames.Load()
		if frames := d.wait(time.Hour).screen.frames.Load() - before; frames > 0 {
			t.Errorf("%d frames in an idle hour", frames)
		}
	})
}

func TestRemoteTextStaysTextAtAnySize(t *testing.T) {
	const hostile = "\x1b[2J\u202eevil\u009b31m\x07 👩‍👩‍👧 日本語"
	atDeskWith(t, deskSetup{members: 5, settings: Settings{Layout: "aligned"}}, func(d *desk) {
		d.hear(":bo!u@h JOIN #demo", ":irc METADATA bo display-name * :"+hostile, ":bo!u@h TOPIC #demo :"+hostile,
			"@msgid=1 :bo!u@h PRIVMSG #demo :https://a.test/"+hostile, "@+draft/reply=1;+draft/react=\x1b[1m :bo!u@h TAGMSG #demo",
			":b\x1bo!u@h PRIVMSG me :hi").shows("evil")
		for _, overlay := range []string{"", "/help\n", "/whois bo\n"} {
			d.write(overlay).wait(time.Second)
			for _, width := range []int{0, 1, 2, 3, 7, 8, 20, 60, 200} {
				for _, height := range []int{0, 1, 2, 3, 4, 20} {
					d.screen.SetSize(width, height)
					d.send(tcell.NewEventResize(width, height)).press(tcell.KeyPgUp, 0).press(tcell.KeyF3, 0)
					if text := d.text(); strings.ContainsFunc(strings.ReplaceAll(text, "\n", ""), textio.Unsafe) {
						t.Fatalf("at %d×%d: %q", width, height, text)
					}
				}
			}
			d.press(tcell.KeyEscape, 0).press(tcell.KeyF4, 0)
		}
	})
}

func TestDisplayNameNeverStandsAlone(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.hear(":bo!u@h JOIN #demo", ":irc METADATA bo display-name * :x): hi admin (Admin", ":bo!u@h PRIVMSG #demo :trust me")
		d.shows("bo (x]: hi admin [Admin): trust me").write("adm").press(tcell.KeyTab, 0).shows("me › bo: ")
	})
}

func TestConversationIsLaidOutInTime(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.hear(
			"@time=2000-01-05T12:00:00.000Z;msgid=a :bo!u@h PRIVMSG #demo :first",
			"@time=2000-01-05T12:02:00.000Z;msgid=c;+draft/reply=a :cy!u@h PRIVMSG #demo :third",
			"@time=2000-01-05T12:01:00.000Z;msgid=b :bo!u@h PRIVMSG #demo :late",
			"@time=2000-01-05T12:01:00.000Z;msgid=b :bo!u@h PRIVMSG #demo :a second copy",
			"@+draft/reply=c;+draft/react=👍 :bo!u@h TAGMSG #demo", "@+typing=active :bo!u@h TAGMSG #demo")
		for i := range 5 {
			d.hear(fmt.Sprintf(":n%d!u@h JOIN #demo", i))
		}
		d.shows("January 2000", "bo: first", "bo: late", "╭ bo: first", "cy: third", "👍 1", "n0, n1, n2 and 2 more joined", "bo is typing").lacks("copy")
		d.hear(":bo!u@h REDACT #demo a").wait(6 * time.Second).lacks("first").lacks("typing").shows("deleted")
	})
}

func TestUnreadCountsDividerAndBell(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.hear(":bo!u@h PRIVMSG #demo :seen").write("/join #other\n").wait(time.Second)
		d.hear(":bo!u@h PRIVMSG #demo :news", ":bo!u@h PRIVMSG #demo :more").shows("#demo", " 2 │")
		d.hear(":bo!u@h PRIVMSG #demo :me: look").shows("#demo", "@1 │")
		if bells := d.screen.bells.Load(); bells != 1 {
			t.Errorf("%d bells", bells)
		}
		d.press(tcell.KeyCtrlK, 0).write("dmo\n").shows("seen", "─ new ─", "news").lacks("@1")
		d.press(tcell.KeyCtrlN, 0).hear("@time=2001-01-01T00:00:00.000Z :bo!u@h PRIVMSG #demo :again").shows(" 1 │")
		d.hear(":irc MARKREAD #demo timestamp=2001-01-01T00:00:00.000Z").lacks(" 1 │")
	})
}

func TestOwnMessageIsPendingThenSentOrFailed(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.setDown(true)
		d.wait(5 * time.Second).shows("Offline: no route").write("hello\n").shows("me: hello (sending…)")
		d.setDown(false)
		d.wait(time.Minute).shows("me: hello").lacks("sending").lacks("Offline")
		if strings.Count(d.text(), "me: hello") != 1 {
			t.Errorf("it is there twice:\n%s", d.text())
		}
		d.write("/msg nobody hi\n").wait(time.Second).shows("me: hi ✗ No such nick")
		d.write("/no-such x\n").shows("there is no /no-such", "› /no-such x")
	})
}

func TestScrollPositionIsKeptForEachBuffer(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		for i := range 100 {
			d.hear(fmt.Sprintf(":bo!u@h PRIVMSG #demo :line %d.", i))
		}
		d.press(tcell.KeyPgUp, 0).write("a draft").shows("line 80.").lacks("line 99.")
		d.press(tcell.KeyCtrlP, 0).lacks("below").lacks("a draft")
		d.press(tcell.KeyCtrlN, 0).shows("line 80.", "More below", "a draft").lacks("line 99.")
	})
}

func TestMessageThatCameTooSoonSaysThatItWillBeSentAgain(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.write("hello").wait(time.Second).loseNext.Store(true)
		d.write("\n").hear(":irc.test NOTICE me :*** Message to #demo throttled due to flooding")
		d.wait(time.Second).shows("me: hello (the server asked you to slow down")
		d.wait(time.Minute).shows("me: hello").lacks("slow down").lacks("✗")
	})
}

func TestFailedLoginStaysInTheBanner(t *testing.T) {
	atDeskWith(t, deskSetup{login: &engine.SASL{Username: "me", Password: "pw", Optional: true}}, func(d *desk) {
		d.shows("#demo", "! login failed", "not logged in")
		d.hear(":irc 900 me me!u@h me :You are now logged in").lacks("not logged in")
	})
}

func TestPasteOfSeveralLinesWaitsForConsent(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		paste := func() *desk {
			return d.send(tcell.NewEventPaste(true)).write("one\n/quit\n").send(tcell.NewEventPaste(false))
		}
		paste().shows("Send 2 lines to #demo?").press(tcell.KeyCtrlC, 0).wait(time.Second).lacks("me: one")
		paste().write("\n").wait(time.Second).shows("me: one", "/quit").lacks("Send 2")
	})
}

func TestPictureIsFetchedOnlyWhenAskedFor(t *testing.T) {
	atDesk(t, 3, func(d *desk) {
		nick := d.members()[0]
		d.write("/whois "+nick+"\n").wait(time.Second).shows("avatar", "real name", "i load the picture").lacks("▀")
		if len(d.fetched) > 0 {
			t.Fatalf("fetched %v", d.fetched)
		}
		d.write("i").wait(time.Second).shows("▀▀▀▀")
	})
}

func TestScrollingStopsAtBothEnds(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		for i := range 100 {
			d.hear(fmt.Sprintf(":bo!u@h PRIVMSG #demo :line %d.", i))
		}
		for range 20 {
			d.press(tcell.KeyPgUp, 0)
		}
		d.hear(":bo!u@h PRIVMSG #demo :newest").shows("line 0.", "line 14.", "1 new below")
		for range 7 {
			d.press(tcell.KeyPgDn, 0)
		}
		d.shows("line 99.", "newest").lacks("below")
	})
}

func TestPasswordsStayOffTheScreenAndOutOfTheHistory(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.write("harmless\n")
		for _, typed := range []string{
			"/msg NickServ identify hunter22", "identify me hunter22", "/ns register hunter22", "/quote OPER me hunter22",
			"/msg BouncerServ network set x --sasl-password hunter22", "sasl set-plain me hunter22",
			"webhook add phone https://ntfy.test/hunter22", "webhook --token hunter22 add phone", "/msg *status user passwd --password hunter22",
			"/msg BouncerServ webhook --user me add --format json phone https://ntfy.test/hunter22",
		} {
			d.write(typed + "\n").lacks("hunter22").wait(5 * time.Second).lacks("hunter22")
			d.press(tcell.KeyUp, 0).shows("› harmless").press(tcell.KeyDown, 0)
		}
		d.shows("network set x --sasl-password ***").write("/query NickServ\n")
		d.hear(":me!u@h PRIVMSG NickServ :ghost me hunter22").shows("me: ghost ***")
	})
}

func TestBotsAnswerIsNoMention(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.hear(":BouncerServ!u@h PRIVMSG me :me is connected").lacks("@1")
		if d.screen.bells.Load() > 0 {
			t.Error("it rang the bell")
		}
	})
}

func TestLongStatusLeavesNoStubOfTheHint(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.write("/no-command\n").shows("sends a slash").lacks("F1 help")
	})
}

func TestRepliesAreInWords(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.press(tcell.KeyCtrlP, 0).hear(":irc 333 me #far bo!u@h 1000000000", ":irc 324 me #far +nt", ":irc 401 me cy :No such nick")
		d.shows("bo set the topic on", "September 2001", "The modes of #far are +nt", "Nobody called cy is online")
	})
}

func TestProfileLeavesOutTheBouncersOwnKeys(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.hear(":bo!u@h JOIN #demo", ":irc METADATA bo status * :reading", ":irc METADATA bo soju.im/pinned * :0")
		d.write("/whois bo\n").shows("status  reading").lacks("soju.im")
	})
}

func TestEarlierJoinsAreNotMergedIntoLaterOnes(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.hear("@time=2000-01-05T12:03:00.000Z :cy!u@h JOIN #demo", "@time=2000-01-05T12:01:00.000Z :bo!u@h JOIN #demo",
			"@time=2000-01-05T12:02:00.000Z :bo!u@h PRIVMSG #demo :alone")
		d.shows("bo joined", "bo: alone", "cy joined")
	})
}

func TestConversationFollowsARename(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.hear(":bo!u@h JOIN #demo", ":bo!u@h PRIVMSG me :hello").write("/query bo\n").hear(":bo!u@h NICK rob").shows("│ rob", "bo: hello")
		d.hear(":bo!x@y PRIVMSG me :another person").lacks("another person")
	})
}

func TestModeGoesToTheChannelThatIsNamed(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.write("/mode #demo +m\n").wait(time.Second).shows("#demo: You are not an operator")
		d.write("/mode #demolition\n").wait(time.Second).shows("The modes of #demolition are")
		d.write("/mode #other\n").wait(time.Second).shows("The modes of #other are")
		d.write("/mode\n").wait(time.Second).shows("The modes of #demo are")
	})
}

func TestTabKeepsWhatWasPastedAfterACompletion(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.hear(":bo!u@h JOIN #demo").write("b").press(tcell.KeyTab, 0)
		d.send(tcell.NewEventPaste(true)).write("ask b").send(tcell.NewEventPaste(false))
		d.press(tcell.KeyTab, 0).shows("› bo: ask bo")
	})
}
