package bouncer

import "testing"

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
			A< NOTICE me :Message to NickServ: not sent...
			wait 2m
			A!
			kill
		`).attach("A", "").attach("B", "").comeBack().run(`
			-> JOIN #go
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
		if _, total, _ := s.bouncer.Queue("al", "net"); total != 0 {
			t.Errorf("%d still wait", total)
		}
	})
}

func TestMessageTooOldToSendIsReported(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "").goDown().run("A> PRIVMSG #go :stale\nA.cut\nwait 31m")
		s.logIn("B", "").run("B<< " + told + "Message to #go: not sent...: stale").comeBack().run("silence PRIVMSG...")
	})
}

func TestOutboxIsBoundedAndCanBeCleared(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "").goDown()
		for range maxOutbox {
			s.run("A> PRIVMSG #go :same")
		}
		s.run("A> PRIVMSG #go :last\nA<< NOTICE me :Message to #go: not sent, because 500...: last\nA> SLUICE CANCEL\nA< NOTICE me :Dropped 500...")
		s.run("restart").comeBack().run("silence PRIVMSG...")
	})
}
