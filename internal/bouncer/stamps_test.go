package bouncer

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// wantTime checks the time in history of the message with a text.
func (s *scene) wantTime(buffer, text, want string) {
	s.t.Helper()
	s.attach("Z", historyCaps).runf("Z> CHATHISTORY LATEST %s * 50", buffer)
	for _, line := range s.peer("Z").take() {
		if m, _ := ircmsg.ParseLine(line); wire.Last(&m) == text {
			got, _ := time.Parse(wire.TimeFormat, wire.Tag(&m, "time"))
			at, _ := time.Parse(wire.TimeFormat, strings.TrimPrefix(want, "@time="))
			if d := got.Sub(at); d.Abs() > 5*time.Second {
				s.t.Fatalf("%q is stored %v from its true time", text, d)
			}
			return
		}
	}
	s.t.Fatalf("no %q", text)
}

func TestReplayAfterAGreetingIsNotDoubled(t *testing.T) {
	play(t, func(s *scene) {
		s.joinSkewed(0).attach("A", "").run("wait 40s").serve()
		one := stamp(0) + " :bo!u@h PRIVMSG #go :one"
		s.run("<- "+one+"\nwait 10s").got("A", "one").run("cut\nwait 10s").joinSkewed(0)
		s.runf("<- %s :irc.test NOTICE #go :Replaying up to 10 lines of pre-join history", stamp(0))
		s.run("<- "+one).got("A", "")
	})
}

func TestReplayAfterAGreetingAndARestartIsNotDoubled(t *testing.T) {
	play(t, func(s *scene) {
		s.joinSkewed(0).run("wait 40s").serve()
		one := stamp(0) + ";msgid=a :bo!u@h PRIVMSG #go :one"
		s.run("<- " + one + "\nwait 10s\nrestart").joinSkewed(0)
		s.runf("<- %s :ChanServ!s@services NOTICE #go :Welcome", stamp(0))
		s.run("<- "+one).attach("A", historyCaps).asks("CHATHISTORY LATEST #go * 9", "one")
	})
}

func TestReplayOfAReorderedMessageIsNotDoubled(t *testing.T) {
	for _, skew := range []time.Duration{1200 * time.Millisecond, 3 * time.Second} {
		t.Run(skew.String(), func(t *testing.T) {
			play(t, func(s *scene) {
				s.joinSkewed(0).attach("A", "").run("wait 40s").serve()
				one := stamp(0) + " :bo!u@h PRIVMSG #go :one"
				s.run("<- " + one + "\nwait 100ms")
				two := stamp(-skew) + " :cy!u@h PRIVMSG #go :two"
				s.run("<- "+two+"\nwait 10s").got("A", "one two").run("cut\nwait 10s").joinSkewed(0)
				s.run("<- "+one+"\n<- "+two).got("A", "")
			})
		})
	}
}

func TestOldPrivateMessageKeepsItsTime(t *testing.T) {
	play(t, func(s *scene) {
		at := stamp(-50 * time.Hour)
		s.joinSkewed(0).runf("<- %s :bo!u@h PRIVMSG me :friday", at).wantTime("bo", "friday", at)
	})
}

func TestOldPrivateMessageInABatchKeepsItsTime(t *testing.T) {
	play(t, func(s *scene) {
		at := stamp(-50 * time.Hour)
		s.joinSkewed(0).runf("<- :znc.in BATCH +z znc.in/playback bo\n<- %s;batch=z :bo!u@h PRIVMSG me :friday\n<- :znc.in BATCH -z", at).wantTime("bo", "friday", at)
	})
}

func TestOwnOldMessageDoesNotSetTheClock(t *testing.T) {
	play(t, func(s *scene) {
		s.joinSkewed(0).attach("A", "").runf("<- %s :me!u@me.host PRIVMSG bo :earlier", stamp(-3*time.Hour))
		at := stamp(0)
		s.run("A> PRIVMSG cy :now").serve().wantTime("cy", "now", at)
	})
}

func TestTimesFollowACorrectionOfOurClock(t *testing.T) {
	play(t, func(s *scene) {
		s.joinSkewed(time.Minute).attach("A", "").run("wait 61s").serve() // our clock catches up
		for i := range 5 {
			s.runf("<- %s :bo!u@h PRIVMSG #go :m%d\nwait 1s", stamp(0), i)
		}
		s.run("A> PRIVMSG #go :mine").serve().run("wait 1s")
		at := stamp(0)
		s.runf("<- %s :bo!u@h PRIVMSG #go :reply", at).wantTime("#go", "reply", at)
	})
}

func TestAnotherServersNoticeDoesNotSetTheClock(t *testing.T) {
	play(t, func(s *scene) {
		s.joinSkewed(0).attach("A", "").run("wait 40s").serve()
		s.runf("<- %s :services.test NOTICE me :hello", stamp(time.Hour))
		s.run("A> PRIVMSG #go :mine").serve().run("wait 10s")
		at := stamp(0)
		s.runf("<- %s :bo!u@h PRIVMSG #go :reply", at).wantTime("#go", "reply", at)
	})
}

func TestImportInTheWrongZoneLeavesLiveTimesAlone(t *testing.T) {
	play(t, func(s *scene) {
		s.bouncer.supervisor.running.find("al", "net").History.Append(&storage.Record{
			Time: storage.At(time.Now().Add(8 * time.Hour)), Kind: storage.Chat, Imported: true, Line: ":bo PRIVMSG #go :logged"}, "#go")
		s.joinSkewed(0).run("wait 40s").serve()
		at := stamp(0)
		s.runf("<- %s :bo!u@h PRIVMSG #go :live", at).wantTime("#go", "live", at)
	})
}

func TestImportIsNotPlayedToADeviceThatFetches(t *testing.T) {
	play(t, func(s *scene) {
		s.joinSkewed(0).attach("A", historyCaps).runf("<- %s :bo!u@h PRIVMSG #go :live\nwait 2s\nA.cut", stamp(0))
		s.bouncer.supervisor.running.find("al", "net").History.Append(&storage.Record{
			Time: storage.At(time.Now().Add(-8 * time.Hour)), Kind: storage.Chat, Imported: true, Line: ":bo PRIVMSG #go :logged"}, "#go")
		s.logIn("A", historyCaps).got("A", "")
	})
}

func TestDeviceThatFetchesIsNotAlsoPlayedTo(t *testing.T) {
	play(t, func(s *scene) {
		s.joinSkewed(0).attach("A", historyCaps).run("wait 40s").serve()
		s.runf("<- %s :bo!u@h PRIVMSG #go :seen\n<- %s :services.test NOTICE me :hello\nwait 2s\nA.cut", stamp(0), stamp(time.Hour))
		s.runf("<- %s :bo!u@h PRIVMSG #go :missed", stamp(0))
		s.logIn("A", historyCaps).got("A", "")
	})
}

func TestLoginsToServicesStayOutOfHistory(t *testing.T) {
	for _, c := range [][2]string{
		{"NickServ", "IDENTIFY hunter"}, {"NickServ@services.dal.net", "IDENTIFY hunter"}, {"NickServ@irc.test", "IDENTIFY hunter"},
		{"Q", "AUTH al hunter"}, {"X", "LOGIN al hunter"}, {"X", "LOGIN Al_ hunter2 123456"}, {"Q", "NEWPASS old hunter2 hunter2"},
		{"X@channels.other.org", "LOGIN al hunter"},
	} {
		t.Run(c[0]+" "+c[1], func(t *testing.T) {
			play(t, func(s *scene) {
				s.joinSkewed(0).attach("A", "").runf("A> PRIVMSG %s :%s", c[0], c[1]).serve()
				for _, b := range s.bouncer.supervisor.running.find("al", "net").History.Buffers(0) {
					records, _ := b.Read(storage.Query{Kinds: storage.Chat, Limit: 99})
					for _, r := range records {
						if strings.Contains(r.Line, "hunter") {
							t.Error(r.Line)
						}
					}
				}
			})
		})
	}
}

// The last 16 messages before the gap have no server's id.
func TestBackfillDoesNotStartAtTheOldestMessage(t *testing.T) {
	withArchive(t, func(a *archive) {
		a.connect()
		for i := range 300 {
			a.clock += 2
			a.say(fmt.Sprint("m", i))
		}
		for range 16 {
			a.clock++
			a.runf("<- @time=%s :irc.test NOTICE #go :notice", second(a.clock))
		}
		a.run("wait 1s")
		a.cut()
		a.clock += 20
		a.say("missed")
		a.pages = 1000
		a.connect()
		if used := 1000 - a.pages; used > 10 {
			t.Errorf("%d requests for a gap of one message", used)
		}
	})
}

func TestGapAfterAMultilineMessage(t *testing.T) {
	withArchive(t, func(a *archive) {
		a.connect()
		a.attach("A", "")
		a.say("m0")
		for i := range 40 { // a burst within the overlap
			a.say(fmt.Sprint("b", i))
		}
		a.run("wait 1s\nskip")
		a.cut()
		a.clock += 20
		a.say("missed")
		a.connect()
		a.got("A", "missed")
	})
}

// A line that waited in the socket while the laptop slept.
func TestStaleNoticeDoesNotBackdateOurOwn(t *testing.T) {
	play(t, func(s *scene) {
		s.joinSkewed(0).attach("A", "").runf("<- %s :irc.test NOTICE me :stale", stamp(-8*time.Hour))
		s.setDown(true)
		at := stamp(0)
		s.run("cut\nwait 10m")
		if b := s.bouncer.supervisor.running.find("al", "net").History.Buffers(0); true {
			for _, b := range b {
				records, _ := b.Read(storage.Query{Kinds: storage.Chat, Limit: 99})
				for _, r := range records {
					if !strings.Contains(r.Line, "stale") && time.Since(r.Time.Time()) > time.Hour {
						t.Errorf("%s at %v, after %s", r.Line, r.Time.Time().UTC(), at)
					}
				}
			}
		}
	})
}
