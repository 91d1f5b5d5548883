package bouncer

import (
	"strings"
	"testing"
	"time"

	"example.com/sluice/storage"
)

// away has devices come and go, so that each has a position.
func (s *scene) away(caps string, names ...string) *scene {
	s.t.Helper()
	for _, name := range names {
		s.attach(name, caps).run("wait 1s\n" + name + ".cut")
	}
	return s
}

// played fills in the time that a device without server-time is shown for a message of this minute.
func played(script string) string {
	return strings.ReplaceAll(script, "[now]", time.Now().Format("[15:04]"))
}

func TestHistoryMasksOnlyWhatGoesToAService(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps+"echo-message").run(`
			<- :me!u@h PRIVMSG cy :Auth is DOWN
			<- :me!u@h PRIVMSG &bitlbee :identify hunter22
			<- :NickServ!s@s NOTICE me :Services are DOWN
		`).logIn("A", "server-time").run(`
			A<< ... PRIVMSG cy :Auth is DOWN
			A< ... PRIVMSG &bitlbee :identify ***
			A< ... NOTICE me :Services are DOWN
		`)
	})
}

func TestRemovalsAndWallopsAreToldOnceToDevicesThatMissedThem(t *testing.T) {
	for event, want := range map[string]string{
		":op!u@h KICK #go me :be good":     "NOTICE me :op kicked you from #go: be good",
		":me!u@me.host PART #go :by an op": "NOTICE me :The server made you leave #go: by an op",
		":op!u@h WALLOPS :back at noon":    "WALLOPS :back at noon",
	} {
		play(t, func(s *scene) {
			s.inChannel(stateCaps, "bo").away(tagCaps, "B").away(historyCaps, "C").attach("A", "")
			s.run("<- " + event + "\nA< " + event + "\nA!\nwait 1s\nA.cut\nrestart")
			s.logIn("A", "").run("A! ..." + want[strings.Index(want, ":")+1:])
			for name, caps := range map[string]string{"B": tagCaps, "C": historyCaps} {
				s.logIn(name, caps).runf("%s<< ...%s\n%[1]s! ...%s\nwait 1s\n%[1]s.cut", name, want, want)
				s.logIn(name, caps).runf("%s! ...%s", name, want)
			}
		})
	}
}

func TestOwnPartAndAnothersKickAreNotTold(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").away("", "B").attach("A", "").run(`
			<- :op!u@h KICK #go bo
			A> PART #go
			<- :me!u@me.host PART #go
		`).logIn("B", "").run("B! ...#go...")
	})
}

func TestKickFromADetachedChannelIsToldAtOnce(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "").run("A> PART #go detach\n<- :op!u@h KICK #go me\nA<< NOTICE me :op kicked you from #go")
	})
}

func TestOfferReachesEveryDevice(t *testing.T) {
	const offer = ":bo!u@h PRIVMSG me :\x01DCC SEND a.txt 2130706433 5000 9\x01"
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "").attach("B", "")
		for range ctcpBurst + 1 {
			s.runf("<- %s\nA< %[1]s\nB< %[1]s", offer)
		}
		s.logIn("C", "").run("C<< " + offer)
	})
}

func TestPlaybackWithoutServerTimeShowsTheTime(t *testing.T) {
	play(t, func(s *scene) {
		yesterday := time.Now().Format("[2006-01-02 15:04]")
		s.inChannel(stateCaps).run("<- :bo!u@h PRIVMSG #go :old").setDown(true)
		s.run("cut\nwait 24h").setDown(false)
		s.run("restart").inChannel(stateCaps).run("<- :bo!u@h PRIVMSG #go :\x01ACTION waves\x01\n<- :op WALLOPS hello")
		s.logIn("A", "").run(played("A<< :bo!u@h PRIVMSG #go :" + yesterday + " old\nA<< :bo!u@h PRIVMSG #go :\x01ACTION [now] waves\x01\nA<< :op WALLOPS :[now] hello"))
		s.run("<- :bo!u@h PRIVMSG #go :live\nA< :bo!u@h PRIVMSG #go :live")
		s.logIn("B", "server-time").run("B<< ... PRIVMSG #go :old")
	})
}

func TestPlaybackUsesOurPresentNick(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").run("A> PRIVMSG #go :mine").serve().run(`
			<- :bo!u@h PRIVMSG me :question
			<- :me!u@me.host PRIVMSG bo :answer
			<- :me!u@me.host NICK you
			<- :me!other@h PRIVMSG #go :theirs
		`).logIn("B", "server-time").run(`
			B<< ... :you!u@me.host PRIVMSG #go :mine
			B< ... :me!other@h PRIVMSG #go :theirs
			B< ... :bo!u@h PRIVMSG you :question
			B< ... :you!u@me.host PRIVMSG bo :answer
		`)
	})
}

func TestDeviceThatFetchesIsSentWhatItWouldNotFindByTime(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).away(historyCaps, "A")
		history := s.bouncer.supervisor.running.find("al", "net").History
		_, newest := history.Head()
		for text, at := range map[string]storage.Millis{"same": newest, "late": newest - 1, "new": newest + 1} {
			history.Append(&storage.Record{Time: at, Kind: storage.Chat, Line: ":bo!u@h PRIVMSG #go :" + text}, "#go")
		}
		s.logIn("A", historyCaps).got("A", "late same")
	})
}

func TestGapMarkLeavesAReadChannelRead(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "draft/read-marker server-time").run("<- :bo!u@h PRIVMSG #go :hi\nA> MARKREAD #go timestamp=2000-01-01T00:00:00.000Z")
		s.run("cut\nwait 10s").register(stateCaps, "").join().run(`
			A<< @time=2000-01-01T00:00:10.000Z ... NOTICE #go :Messages may be missing...
			A<< MARKREAD #go timestamp=2000-01-01T00:00:10.000Z
			wait 1s
			<- :bo!u@h PRIVMSG #go :unread
			cut
			wait 9s
		`).register(stateCaps, "").join().run("A<< ... NOTICE #go :Messages may be missing...\nA! MARKREAD #go timestamp=2000-01-01T00:00:2...")
	})
}

func TestDetachingFollowsTheServersCaseMapping(t *testing.T) {
	play(t, func(s *scene) {
		s.register(stateCaps, "CASEMAPPING=rfc8265").serve().attach("A", "").run(`
			A> JOIN #école
			<- :me!u@me.host JOIN #École * :Real me
			<- :irc.test 366 me #École :End
		`).serve().run(`
			A> PART #école detach
			A<< :me!u@me.host PART #École ...
			<- :bo!u@h PRIVMSG #École :hidden
			A! ...hidden
			restart
		`).logIn("B", "").run("B! ...cole...")
		s.register(stateCaps, "CASEMAPPING=rfc8265").run(`
			<- :me!u@me.host JOIN #École * :Real me
			<- :irc.test 366 me #École :End
			B! ...cole...
			B> JOIN #ÉCOLE
			B<< :me!u@me.host JOIN #École
			B<< ...hidden
		`)
	})
}

func TestExpiredPrivateChatGoes(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").run("<- :bo!u@h PRIVMSG me :old\n<- :cy!u@h PRIVMSG me :old").goDown().run("wait 2h").comeBack()
		s.run("<- :cy!u@h PRIVMSG me :new\n<- :bo!u@h QUIT :bye")
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.Keep = "1h" }, nil))
		for _, step := range []string{"wait 0s", "kill"} {
			history := s.run(step).bouncer.supervisor.running.find("al", "net").History
			if history.Buffer("bo") != nil || history.Buffer("cy") == nil || history.Buffer("#go") == nil {
				t.Errorf("after %q: want cy and #go, and no bo", step)
			}
		}
	})
}

func TestAutojoinDoesNotUndoAPartAfterARestart(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).away("", "B").attach("A", "").run("A> PART #go\n<- :me!u@me.host PART #go\nrestart")
		s.register(stateCaps, "").serve().attach("B", "").run("B> JOIN #go\nB< ...PART #go :Left while...\nsilence JOIN...\nrestart")
		s.register(stateCaps, "").serve().attach("B", "").run("B> JOIN #go\n->> JOIN #go")
	})
}
