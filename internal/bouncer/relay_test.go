package bouncer

import (
	"strings"
	"testing"
)

const labelCaps = stateCaps + "labeled-response echo-message "

func TestAttachGivesTheStateAndCostsTheUpstreamNothing(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "@+bo").logIn("A", "").run(`
			A< :me!u@me.host JOIN #go
			A< 332 me #go :Topic
			A< 333 me #go bo 1700000000
			A< 353 me = #go :me @bo
			A< 366 me #go ...
			A> JOIN #GO
			A> MODE #go
			A< 324 me #go +nt
			A< 329 me #go 1700000000
			A> WHO #go
			A<< 352 me #go u bo.host irc.test bo H@ :0 Real bo
			A< 315 me #go ...
		`).logIn("B", "multi-prefix userhost-in-names extended-join").run(`
			B< :me!u@me.host JOIN #go * :Real me
			B<< 353 me = #go :me!u@me.host @+bo!u@bo.host
			B> WHO #go %tcuhnfdar,743
			B<< 354 me 743 #go u bo.host bo H@+ 0 0 :Real bo
			B> WHO bo %nf
			B<< 354 me bo H
			B> TOPIC #go
			B<< 332 me #go :Topic
			silence
		`)
	})
}

func TestDevicesShareTheJoinsOwnWho(t *testing.T) {
	play(t, func(s *scene) {
		s.register(stateCaps, "").attach("A", "").attach("B", "").run(`
			A> JOIN #go
			-> JOIN #go
			-> PING sluice-1
			<- :me!u@h JOIN #go * :Me
			<- :irc.test 353 me = #go :me!u@h
			<- :irc.test 366 me #go :End
			<- :irc.test PONG irc.test sluice-1
			A< :me!u@h JOIN #go
			A< 353 me = #go :me
			A< 366 ...
			B<< 366 ...
			A> WHO #go %n
			B> WHO #go %nr
			A!
			-> MODE #go
			<- :irc.test 329 me #go 1
			-> WHO #go %tcuhsnfar,1
			<- :irc.test 354 me 1 #go u h s me H 0 :Me
			<- :irc.test 315 me #go :End
			A< 354 me me
			B< 354 me me :Me
			silence
		`)
	})
}

func TestEachDeviceGetsOnlyWhatItAskedFor(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").attach("B", "server-time away-notify").attach("C", "message-tags").run(`
			<- @time=2026-01-02T03:04:05.000Z;msgid=m1;account=bo :bo!u@bo.host PRIVMSG #go ol` + "\xe9" + `
			<- :bo!u@bo.host AWAY :out
			<- @+typing=active :bo!u@bo.host TAGMSG #go
			A< :bo!u@bo.host PRIVMSG #go :ol` + "\xe9" + `
			A!
			B< @time=2026-01-02T03:04:05.000Z :bo!u@bo.host PRIVMSG ...
			B< @time=... AWAY out
			B!
			C< @msgid=m1 :bo!u@bo.host PRIVMSG ...
			C< @+typing=active :bo!u@bo.host TAGMSG #go
			<- :irc.test CAP me DEL :away-notify
			B< CAP me DEL :away-notify
		`)
	})
}

func TestOwnMessageShowsOnceOnEveryDevice(t *testing.T) {
	for caps, upstream := range map[string]string{
		stateCaps: "-> PRIVMSG bo :hi\npong",
		labelCaps: "-> @label=3 PRIVMSG bo :hi\n<- @label=3 :me!u@me.host PRIVMSG bo :hi",
	} {
		play(t, func(s *scene) {
			s.inChannel(caps).attach("A", "").attach("B", "").run("A> PRIVMSG bo :hi\n"+upstream+`
				A!
				B< :me!u@me.host PRIVMSG bo :hi
				B!
			`).attach("C", "echo-message labeled-response batch").run(`
				C> @label=c PRIVMSG bo :hi
			` + strings.ReplaceAll(upstream, "=3", "=4") + `
				C< @label=c :me!u@me.host PRIVMSG bo :hi
				C!
			`)
		})
	}
}

func TestReplyGoesOnlyToTheAsker(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "labeled-response batch").attach("B", "").run(`
			A> @label=w WHOIS bo
			<- :irc.test 311 me bo u h * :Bo
			<- :cy!u@h PRIVMSG me :in between
			<- :irc.test 344 me bo NL :is in a country
			<- :irc.test 318 me bo :End
			A< @label=w :sluice.bouncer BATCH +1 labeled-response
			A< @batch=1 :irc.test 311 ...
			A< :cy!u@h PRIVMSG me :in between
			A< @batch=1 :irc.test 344 ...
			A< @batch=1 :irc.test 318 ...
			A< BATCH -1
			B< :cy!u@h PRIVMSG me :in between
			B!
		`)
	})
}

func TestLostReplyIsClosedAndBlocksNothing(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "").run(`
			A> WHO #elsewhere
			A> PING x
			A< PONG sluice.bouncer :x
			wait 30s
			A< NOTICE me :WHO failed: the server did not answer in time
			A< 315 me #elsewhere ...
		`)
	})
}

func TestBadLinesEndNoConnection(t *testing.T) {
	play(t, func(s *scene) {
		long := strings.Repeat("x", 1<<20)
		s.inChannel(stateCaps, "bo").attach("A", "").run(`
			A> PRIVMSG #go :` + long + `
			A< 417 ...
			A> TOPIC #go :` + long[:600] + `
			A< 417 ...
			A> @a
			A< 400 me * :Malformed line...
			A> PRIVMSG #go :a` + "\rPART #go" + `
			A< 400 ...
			A> PRIVMSG
			A< 461 ...
			silence
			<- ` + long + `
			<- @a
			<- @k=` + long[:8000] + ` :bo!u@bo.host PRIVMSG #go :legal
			A< ... so Sluice skipped it...
			A< :bo!u@bo.host PRIVMSG #go :legal
		`)
	})
}

func TestPasteCanBeCancelled(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(labelCaps).attach("A", "").run(strings.Repeat("A> PRIVMSG #go :line\n", 300) + `
			A< NOTICE me :...SLUICE CANCEL
			A> SLUICE CANCEL
			A< NOTICE me :Dropped 44 queued commands
			A!
			skip
			<- @label=200 :irc.test ACK
			silence
		`)
	})
}

func TestChannelsAndNickSurviveARestart(t *testing.T) {
	play(t, func(s *scene) {
		s.register("", "").attach("A", "").run(`
			A> JOIN #go key
			<- :me!u@h JOIN #go
			A> NICK other
			<- :me!u@h NICK other
			A<< :me!u@h NICK other
			restart
			->> NICK other
		`).register("", "").run("-> JOIN #go key")
	})
}

func TestCommandThatUndoesOneInFlightIsSent(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(labelCaps).attach("A", "").run(`
			A> PART #go
			A> JOIN #go
			A> NICK tmp
			A> NICK me
			-> ... PART #go
			-> ... JOIN #go
			-> ... NICK tmp
			-> ... NICK me
		`)
	})
}

func TestMessageToOurselvesArrivesOnce(t *testing.T) {
	const note = ":me!u@me.host PRIVMSG me :note\n"
	for caps, upstream := range map[string]string{stateCaps: "<- " + note, labelCaps: "<- @label=3 " + note + "<- " + note} {
		play(t, func(s *scene) {
			s.inChannel(caps).attach("A", "").attach("B", "").run("A> PRIVMSG me :note\n" + upstream + "A< " + note + "B< " + note + "A!\nB!")
		})
	}
}

func TestWhatArrivesDuringTheMOTDIsRelayed(t *testing.T) {
	play(t, func(s *scene) {
		s.attach("A", "").run(`
			<- :irc.test NOTICE * :Looking up your hostname
			<- :irc.test 001 me_ :Welcome
			<- :NickServ!s@s NOTICE me_ :Hello
			A< :me NICK me_
			A< :NickServ!s@s NOTICE me_ :Hello
		`)
	})
}
