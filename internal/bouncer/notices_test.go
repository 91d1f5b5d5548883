package bouncer

import (
	"fmt"
	"strings"
	"testing"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

const told = ":" + network.BotSource + " NOTICE me :"

// reconnect ends the upstream's connection and welcomes the next.
func (s *scene) reconnect(caps string) *scene {
	s.t.Helper()
	s.run("cut").awaitDial()
	return s.register(caps, "")
}

func (s *scene) awaitDial() {
	for s.upstream() == nil || s.upstream().check("<<", "USER ...") != nil {
		s.run("wait 1s")
	}
}

func (s *scene) refuseJoin(reason string) *scene {
	s.t.Helper()
	s.runf("->> JOIN #ban\n<- :irc.test 474 me #ban :%s", reason).serve()
	return s.run("wait 61s\nwait 0s")
}

// timesTold counts the bot's messages in history that hold text.
func (s *scene) timesTold(text string) (count int) {
	b := s.bouncer.supervisor.running.find("al", "net").History.Buffer(network.BotNick)
	if b == nil {
		return 0
	}
	records, err := b.Read(storage.Query{Kinds: storage.Chat | storage.Redacted, Limit: 1000})
	s.ok(err)
	for _, r := range records {
		if strings.Contains(r.Line, text) {
			count++
		}
	}
	return count
}

func (s *scene) wantTold(text string, want int) *scene {
	s.t.Helper()
	if got := s.timesTold(text); got != want {
		s.t.Fatalf("%q was told %d times, want %d", text, got, want)
	}
	return s
}

func (s *scene) banned() *scene {
	s.t.Helper()
	s.ok(s.bouncer.Networks.Named("al", "net").JoinChannel(engine.Channel{Name: "#ban"}))
	return s.register("", "").refuseJoin("You are banned")
}

func TestOneBanIsToldOnceOverReconnectsAndARestart(t *testing.T) {
	play(t, func(s *scene) {
		s.banned().logIn("A", "").run("A<< " + told + "...Cannot join #ban: You are banned...\nwait 1s")
		for range 10 {
			s.reconnect("").refuseJoin("You are banned")
		}
		s.run("A! ...banned...\nrestart").register("", "").refuseJoin("You are banned")
		s.logIn("A", "").run("A! ...banned...").wantTold("banned", 1)

		s.run("<- :irc.test 474 me #ban :You are banned").serve().run("A! ...banned...") // a retry of the bouncer's own
		s.run("A> JOIN #ban").refuseJoin("You are banned").run("A<< :irc.test 474 me #ban :You are banned").wantTold("banned", 1)
		s.reconnect("").refuseJoin("Invite only").wantTold("Invite only", 1)
		s.reconnect("").run("<- :me!u@h JOIN #ban\n<- :irc.test 366 me #ban :End").serve().run("wait 61s").wantTold("Joined #ban", 1)
		s.reconnect("").refuseJoin("You are banned").wantTold("banned", 2)
	})
}

func TestDismissedNoticeStaysDismissed(t *testing.T) {
	play(t, func(s *scene) {
		s.banned()
		if count, err := s.bouncer.Networks.Named("al", "net").Dismiss("all"); count != 1 || err != nil {
			t.Fatalf("dismissed %d: %v", count, err)
		}
		s.run("kill").register("", "").refuseJoin("You are banned")
		s.logIn("A", "").logIn("B", "draft/chathistory").run("A! ...banned...\nB! ...banned...")
		if notices, _ := s.bouncer.Networks.Named("al", "net").Notices(); len(notices) > 0 {
			t.Errorf("still standing: %v", notices)
		}
	})
}

func TestStandingFaultReachesADeviceWithoutPlaybackOnce(t *testing.T) {
	play(t, func(s *scene) {
		s.banned().logIn("A", "draft/chathistory").run("A<< " + told + "...Cannot join #ban...\nwait 1s\nA.cut")
		s.logIn("A", "draft/chathistory").run("A! ...banned...")
	})
}

func TestWrongPasswordIsNeverCalledConnected(t *testing.T) {
	play(t, func(s *scene) {
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.SASLUser, n.SASLPassword, n.PlainPasswords = "me", "hunter22", true }, nil))
		s.attach("A", "")
		for range 3 {
			s.awaitDial()
			s.run("<- :irc.test CAP * LS :sasl\n<- :irc.test CAP * ACK :sasl\n<- AUTHENTICATE +\n<- :irc.test 904 * :Invalid password")
		}
		s.run("A< "+told+"Cannot connect to net:...Invalid password...--sasl-user...\nA!").wantTold("Connected", 0)
	})
}

func TestMentionsAndInvitesAreCollectedOnlyWhileAway(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").run(`
			<- @msgid=1 :bo!u@h PRIVMSG #go :me: seen
			A.cut
			<- @msgid=2 :bo!u@h PRIVMSG #go :me: missed
			<- @msgid=2 :bo!u@h PRIVMSG #go :me: missed
			<- @msgid=3 :bo!u@h PRIVMSG #go :some meme
			<- :bo!u@h INVITE me #new
		`)
		notices, err := s.bouncer.Networks.Named("al", "net").Notices()
		s.ok(err)
		if len(notices) != 2 || !strings.HasSuffix(notices[0].Text, "me: missed") || !strings.Contains(notices[1].Text, "#new") {
			t.Errorf("got %+v", notices)
		}
	})
}

func TestMultilineMentionIsCollectedOnce(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps+"draft/multiline", "bo").run(`
			<- @msgid=M :bo!u@h BATCH +m draft/multiline #go
			<- @batch=m :bo!u@h PRIVMSG #go :me: one
			<- @batch=m :bo!u@h PRIVMSG #go :me: two
			<- :irc.test BATCH -m
			<- :bo!u@h PRIVMSG #go :me: three
			<- :bo!u@h PRIVMSG #go :me: four
		`).wantTold("mentioned you", 3)
	})
}

func TestMentionThatIsTakenBackLeavesNoQuotation(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").run("<- @msgid=a :bo!u@h PRIVMSG #go :me: oops\n<- @msgid=b :bo!u@h PRIVMSG #go :me: fine\n<- :bo!u@h REDACT #go a")
		if notices, _ := s.bouncer.Networks.Named("al", "net").Notices(); len(notices) != 1 || !strings.HasSuffix(notices[0].Text, "fine") {
			t.Errorf("got %+v", notices)
		}
	})
}

func TestMentionIsQuotedNoLongerThanItIsKept(t *testing.T) {
	play(t, func(s *scene) {
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.Keep = "2h" }, nil))
		s.inChannel(stateCaps, "bo").run("<- :bo!u@h PRIVMSG #go :me: old").goDown()
		for _, want := range []bool{true, false} {
			notices, err := s.bouncer.Networks.Named("al", "net").Notices()
			s.ok(err)
			if strings.Contains(fmt.Sprint(notices), "me: old") != want || !strings.Contains(fmt.Sprint(notices), "Cannot connect") {
				t.Errorf("got %+v", notices)
			}
			s.run("wait 4h\nrestart")
		}
	})
}

func TestMentionDuringAnOutageIsCollected(t *testing.T) {
	play(t, func(s *scene) {
		a := &archive{scene: s, pages: 100}
		a.connect()
		a.say("a")
		a.cut()
		a.lines = append(a.lines, "time="+second(a.clock)+";msgid=m :bo!u@h PRIVMSG #go :me: there?")
		a.connect()
		a.wantTold("bo mentioned you in #go", 1)
	})
}

func TestNoticesCanBeListedAndDismissedByTheExtension(t *testing.T) {
	play(t, func(s *scene) {
		s.banned().attach("A", "").run("A> SLUICE NOTICES\nA< SLUICE NOTICE ... join :Cannot join #ban...\nA> SLUICE DISMISS all\nA> SLUICE NOTICES\nA!")
	})
}

func TestLongCauseLeavesRoomForTheRemedy(t *testing.T) {
	play(t, func(s *scene) {
		s.attach("A", "").runf("<- ERROR :%s\ncut\nA<< ...Cannot connect to net: ...é…. If that is a ban... Sluice keeps trying.", strings.Repeat("é", 200))
	})
}
