package chat

import (
	"slices"
	"testing"

	"example.com/sluice/engine"
)

func TestEchoReplacesOnlyItsOwnPendingMessage(t *testing.T) {
	inChannel(t, "echo-message", `
		say ok
		say ok
		shows me joined | me: ok (sending) | me: ok (sending)
		<- :me!u@h PRIVMSG #go :ok
		shows me joined | me: ok (sending) | me: ok
		<- :irc.test 404 me #go :Cannot send
		wait 1s
		shows me joined | me: ok | me: ok (failed: Cannot send)
	`)
}

func TestWithoutEchoAMessageIsPendingUntilTheServerHasReadIt(t *testing.T) {
	inChannel(t, "", `
		say hello
		-> PRIVMSG #go :hello
		shows me joined | me: hello (sending)
		wait 1s
		shows me joined | me: hello
		say refused
		<- :irc.test 404 me #go :Cannot send
		wait 1s
		shows me: hello | me: refused (failed: Cannot send)
	`)
}

func TestRefusalOfOneOfSeveralMessagesShowsNeitherAsDelivered(t *testing.T) {
	connect(t, "", engine.Config{}, func(s *session) {
		s.join("#go").run("say a\nsay b\nsay c")
		s.write(s.pings[0])
		s.pings = s.pings[1:]
		s.run(`
			<- :irc.test 404 me #go :Cannot send
			wait 1s
			shows me: a | me: b (failed: ...this line or one next to it...) | me: c (failed: ...this line or one next to it...)
		`)
	})
}

func TestMessageThatCameTooSoonIsDelayedAndThenDelivered(t *testing.T) {
	inChannel(t, "", `
		say hi
		-> PRIVMSG #go :hi
		<- :irc.test NOTICE me :*** Message to #go throttled due to flooding
		wait 500ms
		shows me joined | me: hi (delayed)
		wait 20s
		-> PRIVMSG #go :hi
		shows me joined | me: hi
	`)
}

func TestCommandThatKeepsComingTooSoonIsDelayedAndThenFails(t *testing.T) {
	const refusal = "-> AWAY gone\n<- :irc.test 263 me AWAY :Too soon\n"
	const delayed = refusal + "wait 500ms\nshows The server asked you to slow down. AWAY will be sent again in 31s.\nwait 31s\n"
	inChannel(t, "", "send AWAY gone\n"+delayed+delayed+delayed+refusal+`
		wait 1s
		shows ! AWAY failed: the server dropped it (Too soon)
	`)
}

func TestNoticeThatTheServerDropsSilentlyIsReported(t *testing.T) {
	inChannel(t, "echo-message", `
		send NOTICE #go hi
		wait 5s
		shows me joined | ! NOTICE failed: the server did not pass it on
	`)
}

func TestRefusedCommandIsWordedAndShownOnce(t *testing.T) {
	inChannel(t, "", `
		send INVITE bo #go
		<- :irc.test 443 me bo #go :is already on channel
		wait 1s
		send KICK #go al
		<- :irc.test 441 me al #go :They aren't on that channel
		wait 1s
		shows me joined | ! bo is already in #go | ! al is not in #go
	`)
}

func TestPasswordIsMaskedAndReportedToTheFrontEnd(t *testing.T) {
	connect(t, "", engine.Config{}, func(s *session) {
		s.run(`
			open NickServ
			say identify hunter22
			-> PRIVMSG NickServ :identify hunter22
			shows me: identify *** (sending)
			wait 1s
			shows me: identify ***
			say help
		`)
		if !slices.Equal(s.secrets, []string{"identify hunter22"}) {
			s.Errorf("reported %q", s.secrets)
		}
	})
}
