package bouncer

import (
	"encoding/base64"
	"strings"
	"testing"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

// onSolanum has the upstream welcome us as a server that drops lines, and attaches A and B.
func (s *scene) onSolanum(caps string) *scene {
	return s.run("<- :irc.test 004 me irc.test solanum-1.0-dev i o").register(caps, "-soju.im/SAFERATE").serve().attach("A", "").attach("B", "")
}

func (s *scene) settings() storage.Network {
	settings, err := s.bouncer.Networks.Settings("al", "net")
	s.ok(err)
	return settings
}

func TestDroppedLineIsShownOnlyOnceItIsDelivered(t *testing.T) {
	play(t, func(s *scene) {
		s.onSolanum("batch").run(`
			A> PRIVMSG bo :hi
			<- :irc.test NOTICE me :*** Message to bo throttled due to flooding
			pong
			A< NOTICE me :The server has asked to slow down. Sluice sends your message to bo again in 14s.
			B!
			skip
			wait 14s
			-> PRIVMSG bo :hi
			pong
			B< ... PRIVMSG bo :hi
			B!
			A!
		`)
	})
}

func TestRefusedLineOfAPasteIsQuotedAndNotStored(t *testing.T) {
	play(t, func(s *scene) {
		s.onSolanum("batch").run(`
			A> PRIVMSG #c :one
			A> PRIVMSG #c :two
			<- :irc.test 404 me #c :No colours here
			pong
			pong
			A<< NOTICE me :Message to #c: the server answered 404: No colours here: one
			B< ... PRIVMSG #c :two
			B!
		`)
	})
}

func TestAwayThatComesTooSoonIsRetriedOrTakenBack(t *testing.T) {
	const tooSoon = "<- :irc.test 263 me AWAY :Too soon\n"
	play(t, func(s *scene) {
		s.onSolanum("batch").run("A> AWAY :first\n-> AWAY first\n" + tooSoon + "A> AWAY :second\n" +
			strings.Repeat("-> AWAY second\n"+tooSoon+"wait 31s\n", 4) + `
			silence AWAY...
			A<< NOTICE me :Your away message was not set: the server dropped it (Too soon)
			A< 305 ...
		`)
	})
}

func TestForwardIsNotSavedByAClientThatJoinsItAgain(t *testing.T) {
	play(t, func(s *scene) {
		s.ok(s.bouncer.Networks.Named("al", "net").JoinChannel(engine.Channel{Name: "#a"}))
		s.register("batch", "").run(`
			<- :irc.test 470 me #a #a-unreg :Forwarding
			<- :me!u@h JOIN #a-unreg
			<- :irc.test 366 me #a-unreg :End
		`).serve().attach("A", "").run("A> JOIN #a-unreg\nsilence JOIN...").wantTold("Cannot join #a: the server forwards you to #a-unreg", 1)
		s.goDown().run("A> JOIN #a-unreg\nrestart").comeBack().run("-> JOIN #a")
	})
}

func TestWrongPasswordIsOneNoticeUntilItIsRight(t *testing.T) {
	play(t, func(s *scene) {
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) {
			n.Identify, n.IdentifyPassword, n.PlainPasswords = "nickserv", "hunter22", true
		}, nil))
		for range 3 {
			s.run("restart").register("batch", "").run("->> NS IDENTIFY me hunter22\n<- :NickServ!s@h NOTICE me :Invalid password for me.")
		}
		s.wantTold("Invalid password for me. Check the account and password", 1)
		s.wantTold("Logged in", 0)
		s.run("restart").register("batch", "").run("<- :NickServ!s@h NOTICE me :You are now identified for me.").wantTold("Logged in", 1)
	})
}

func TestServerWithoutSASLIsNamedAsTheCauseEvenOnceItThrottlesUs(t *testing.T) {
	play(t, func(s *scene) {
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.SASLUser, n.SASLPassword, n.PlainPasswords = "me", "pw", true }, nil))
		s.run("restart\n<- :irc.test CAP * LS :\nwait 15s\n<- ERROR :Reconnecting too fast, throttled.")
		notices, err := s.bouncer.Networks.Named("al", "net").Notices()
		s.ok(err)
		if len(notices) != 1 || !strings.Contains(notices[0].Text, "does not offer SASL") || !strings.Contains(notices[0].Text, "--identify nickserv") {
			t.Errorf("got %+v", notices)
		}
	})
}

func TestUserModesSurviveARestart(t *testing.T) {
	play(t, func(s *scene) {
		s.onSolanum("batch").run("A> MODE me +g\n<- :me MODE me :+g\npong\nrestart").register("batch", "").run("-> MODE me +g")
	})
}

func TestAuthenticateAfterRegistrationSavesOnlyALoginThatWorks(t *testing.T) {
	authenticate := func(password string) string {
		return "A> AUTHENTICATE PLAIN\nA<< AUTHENTICATE +\nA> AUTHENTICATE " + base64.StdEncoding.EncodeToString([]byte("\x00acct\x00"+password)) + "\n"
	}
	const exchange = "<- :irc.test CAP me ACK :sasl\n->> AUTHENTICATE PLAIN\n<- AUTHENTICATE +\n"
	play(t, func(s *scene) {
		s.onSolanum("sasl").run(authenticate("hunter22") + "A< 904 ...without TLS...\nsilence AUTHENTICATE...")
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.PlainPasswords = true }, nil))
		s.run("restart").onSolanum("sasl").run(authenticate("wrong") + exchange + "<- :irc.test 904 me :Failed\nA< 904 ...Failed\nB!")
		if s.settings().SASLUser != "" {
			t.Error("a wrong password was saved")
		}
		s.run(authenticate("hunter22") + exchange + "<- :irc.test 903 me :Success\nA< 903 ...\nB!")
		if saved := s.settings(); saved.SASLUser != "acct" || saved.SASLPassword != "hunter22" || strings.Contains(s.logs.String(), "hunter22") {
			t.Errorf("saved %q with %q, or logged it", saved.SASLUser, saved.SASLPassword)
		}
		s.run("A> AUTHENTICATE ANONYMOUS\nA> AUTHENTICATE +\nA<< 903 ...forgotten")
		if s.settings().SASLUser != "" {
			t.Error("the login was not forgotten")
		}
	})
}
