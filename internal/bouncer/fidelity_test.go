package bouncer

import "testing"

func TestRedactionReachesEveryLineAndAnEarlierNick(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps+"draft/multiline", "bo").attach("A", "draft/message-redaction message-tags draft/chathistory").run(`
			<- @msgid=M :bo!u@h BATCH +m draft/multiline #go
			<- @batch=m :bo!u@h PRIVMSG #go :one
			<- @batch=m :bo!u@h PRIVMSG #go :two
			<- :irc.test BATCH -m
			<- @msgid=K :bo!u@h PRIVMSG #go :kept
			<- @msgid=P :bo!u@h PRIVMSG me :oops
			<- :bo!u@h REDACT #go M
			A<< ...REDACT #go M.1
			<- :bo!u@h NICK rob
			<- :rob!u@h REDACT me P
			skip
			A> CHATHISTORY LATEST #go * 1
			A< ...kept
			A> CHATHISTORY LATEST #go * 10
			A> CHATHISTORY LATEST bo * 10
			A! ...one
			A! ...two
			A! ...oops
		`)
	})
}

func TestRepeatsSurviveAServerWhoseClockIsBehind(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").run("A> PRIVMSG #go :ours").serve().reconnect(stateCaps)
		s.run("<- @time=1999-12-31T23:59:00.000Z :me!u@me.host JOIN #go\n<- :irc.test 366 me #go :End").serve().run("skip")
		for range 3 {
			s.run("<- @time=1999-12-31T23:59:01.000Z :bo!u@h PRIVMSG #go :ok\nA<< :bo!u@h PRIVMSG #go ...ok")
		}
	})
}

func TestPlaybackGivesWhatTheDeviceCanShow(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "echo-message").run("A.deaf\nA> PRIVMSG bo :login is broken").serve().run("A.cut\n<- :bo!u@h PRIVMSG #go :first")
		for range maxPlayback {
			s.run("<- @+draft/react=x :bo!u@h TAGMSG #go")
		}
		s.logIn("B", "").run("B<< ...PRIVMSG #go ...first\nB! ...more messages...")
		s.logIn("A", "echo-message").run("A<< ...PRIVMSG bo :[...] login is broken")
	})
}

func TestGapIsMarkedWhereTheServerKeptNothing(t *testing.T) {
	play(t, func(s *scene) {
		a := &archive{scene: s, pages: 100}
		a.connect()
		a.say("a")
		a.cut()
		a.connect()
		a.logIn("A", "").run("A! ...may be missing...")
		a.cut()
		a.lines = nil
		a.connect()
		a.run("A<< 304 me :Messages may be missing in #go...")
	})
}

func TestReferringToALineOfAMultilineMessageNamesTheWhole(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps+"draft/multiline", "bo").attach("A", "draft/message-redaction message-tags").run(`
			<- @msgid=M :bo!u@h BATCH +m draft/multiline #go
			<- @batch=m :bo!u@h PRIVMSG #go :one
			<- @batch=m :bo!u@h PRIVMSG #go :two
			<- :irc.test BATCH -m
			<- @msgid=K :bo!u@h PRIVMSG #go :first
			wait 1s
			<- @msgid=K.1 :bo!u@h PRIVMSG #go :no part of it
			A> REDACT #go M.1 :too long
			->> REDACT #go M :too long
		`).serve().run(`
			A> REDACT #go K.1
			->> REDACT #go K.1
			A> @+draft/reply=K.1 PRIVMSG #go :as it is
			->> @+draft/reply=K.1 PRIVMSG #go :as it is
			A> @+draft/reply=M.1 PRIVMSG #go :to the whole
			->> @+draft/reply=M PRIVMSG #go :to the whole
		`)
	})
}
