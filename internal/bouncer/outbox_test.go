package bouncer

import (
	"strings"
	"testing"

	"example.com/sluice/internal/network/outbox"
	"example.com/sluice/storage"
)

func (s *scene) goDown() *scene {
	s.t.Helper()
	s.setDown(true)
	return s.run("cut\nwait 10s")
}

func (s *scene) comeBack() *scene {
	s.t.Helper()
	s.setDown(false)
	s.awaitDial()
	return s.register(stateCaps, "")
}

func TestOutboxSurvivesAKillAndGoesOutInOrder(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "").goDown().run(`
			A< `+told+`Cannot connect to net: connection refused...
			A> PRIVMSG #go :one
			A< NOTICE me :net is not connected. Your messages wait...
			A> PRIVMSG bo :two
			A> PRIVMSG NickServ :IDENTIFY hunter22
			A< NOTICE me :Message to NickServ: not sent...: IDENTIFY ***
			wait 2m
			A!
			kill
		`).attach("A", "").attach("B", "").comeBack().run(`
			-> JOIN #go
			pong
			->> PRIVMSG #go ...one
			<- :me!u@me.host JOIN #go
		`)
		s.serve().run(`
			silence ...hunter22...
			B<< ` + told + `Connected to net
			B<< ...PRIVMSG #go ...one
			B<< ...PRIVMSG bo ...two
			A! ...PRIVMSG...
		`)
		if _, total, _ := s.bouncer.Networks.Named("al", "net").Queue(); total != 0 {
			t.Errorf("%d still wait", total)
		}
	})
}

func TestMessageTooOldToSendIsReported(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "").goDown().run("A> PRIVMSG #go :stale\nA.cut\nwait 31m")
		s.logIn("B", "").run("B<< " + told + "[...] Message to #go: not sent...: stale").comeBack().run("silence PRIVMSG...")
	})
}

func TestOutboxIsBoundedAndCanBeCleared(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "").goDown()
		for range outbox.MaxMessages {
			s.run("A> PRIVMSG #go :same")
		}
		s.run("A> PRIVMSG #go :last\nA<< NOTICE me :Message to #go: not sent, because 500...: last\nA> SLUICE CANCEL\nA< NOTICE me :Dropped 500...")
		s.run("restart").comeBack().run("silence PRIVMSG...")
	})
}

func TestOutboxMessageIsNotSentAgainAfterAKill(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "").goDown().run("A> PRIVMSG bo :once\nA.cut").comeBack().run("->> PRIVMSG bo ...once\nkill")
		s.register(stateCaps, "").run("silence PRIVMSG...").wantTold("before the server confirmed it: once", 1)
	})
}

func TestOutboxMessageIsNotShownAgainToItsLaggingSender(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").run("<- :bo!u@h PRIVMSG #go :missed\nA.cut").attach("A", "").run("A.stall")
		s.talk("m", 1, 200, " "+strings.Repeat("x", 9000)).goDown().run("A> PRIVMSG bo :mine").comeBack().serve()
		if _, lagging := s.backlogOf("a"); !lagging {
			t.Fatal("the sender does not lag")
		}
		s.run("A.resume\nA<< " + told + "Connected to net\nA! ...mine")
	})
}

func TestOutboxSurvivesRenamingAndDisabling(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "").goDown().run("A> PRIVMSG bo :kept")
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.Name, n.Disabled = "other", true }, nil))
		if notices, _ := s.bouncer.Networks.Named("al", "other").Notices(); len(notices) > 0 {
			t.Errorf("a disabled network has the faults %v", notices)
		}
		s.ok(s.bouncer.Networks.Update("al", "other", func(n *storage.Network) { n.Name, n.Disabled = "net", false }, nil))
		s.comeBack().run("->> PRIVMSG bo ...kept\nsilence PRIVMSG...")
	})
}

func TestDeviceThatAttachesDuringAnOutageLearnsOfIt(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "").goDown().run(`
			A.cut
			A> PASS al/net@A:pass:word
			A> NICK x
			A> USER x 0 * :x
			A<< 422 me :net is not connected...
			A! ...Cannot connect...
		`)
	})
}

func TestJoinDuringAnOutageIsAnswered(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "").goDown().run("skip\nA> JOIN #go,#new\nA< NOTICE me :net is not connected. Sluice joins #new when it is\nA!")
		s.comeBack().run("-> JOIN #go,#new")
	})
}
