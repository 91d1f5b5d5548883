package engine_test

import (
	"strings"
	"testing"
	"time"

	"example.com/sluice/engine"
)

func TestOwnNickChangeWithTheNewNickAsItsSource(t *testing.T) {
	s := inChannel(t, labelled, "bo").Run(`
		send NICK kit
		-> @label=3 NICK kit
		<- @label=3 :kit!u@h NICK :kit
		event Message for=1 (own) [#go] me NICK kit
		event NickChosen kit
		members #go bo kit
		send NICK me
		<- @label=4 BATCH +r labeled-response
		<- @batch=r :me!u@h NICK me
		<- BATCH -r
		members #go bo me
	`)
	if nick := s.Core().Nick(); nick != "me" {
		t.Errorf("we are %s", nick)
	}
}

func TestNamesWithATrailingSpaceOrNoSource(t *testing.T) {
	s := inChannel(t, bare, "bo").Run("<- :me!u@h JOIN :#go \n<- :bo!u@bo NICK :rob \n<- :op!u@h MODE #go +o :rob \nmembers #go me @rob\n<- JOIN #two\n<- NICK kit")
	if channels := s.Core().Wanted(); len(channels) != 2 || len(s.Core().State().Channels()) != 2 || s.Core().Nick() != "kit" {
		t.Errorf("%s wants %v", s.Core().Nick(), channels)
	}
}

func TestRepliesAfterTheOneWithTheLabelGoToTheAsker(t *testing.T) {
	connect(t, labelled, engine.Config{}).Run(`
		send MODE #c b
		<- @label=1 :irc.test 367 me #c a!*@*
		<- :irc.test 367 me #c b!*@*
		<- :irc.test 368 me #c :End
		pong
		event Message for=1 irc.test 367 me #c b!*@*
		event Message for=1 irc.test 368...
		event Done 1

		send MODE #c bq
		<- @label=3 :irc.test 368 me #c :End
		<- :irc.test 729 me #c q :End
		pong
		event Message for=2 irc.test 729...

		send WHOIS bo bo
		<- @label=5 :irc.test ACK
		<- :other.test 318 me bo :End
		event Message for=3 other.test 318...

		<- :me!u@h JOIN #go
		<- :irc.test 366 me #go :End
		->> @label=6 MODE #go
		<- @label=6 :irc.test 324 me #go +nt
		<- :irc.test 329 me #go 1700000000
		never Message ...329...
	`)
}

func TestServerThatIgnoresLabelsStallsNothing(t *testing.T) {
	connect(t, server{caps: "batch labeled-response"}, engine.Config{}).Run(`
		send PRIVMSG bo :one
		send PRIVMSG bo :two
		-> @label=1 PRIVMSG bo :one
		wait 10s
		-> PING sluice-2
		pong
		event Message for=1 (own) [bo] me PRIVMSG bo one
		event Done 1
		-> PRIVMSG bo :two
		pong
		send TOPIC #c
		<- :irc.test 331 me #c :No topic
		event Message for=3 irc.test 331...
	`)
}

func TestEveryFormOfPongConfirms(t *testing.T) {
	for _, pong := range []string{"PONG sluice-1", "PONG sluice-1 :irc.test", ":irc.test PONG irc.test", "PONG", ":irc.test 421 me PING :Unknown command"} {
		connect(t, solanum, engine.Config{}).Run("send PRIVMSG bo :hi\n<- " + pong + "\nevent Done 1")
	}
}

func TestServerThatIgnoresPingGetsEveryLinePromptlyAndIsKept(t *testing.T) {
	s := connect(t, bare, engine.Config{}).Run(strings.Repeat("send PRIVMSG #go :line\n", 10) + "wait 7s\n" + strings.Repeat("->> PRIVMSG #go :line\n", 10))
	s.Run("wait 1s\nnever Done ... error...\nevent Done 10\n<- :bo!u@h PRIVMSG me :got them\nwait 1h\nnever Disconnected...")
}

func TestSlowServerThatIsTakenToIgnorePingIsNotFlooded(t *testing.T) {
	s := strict(t, bare, engine.Config{}).asIrcu(true)
	read, start := s.mayRead, s.Now()
	s.mayRead = func(now time.Time, line string) bool { return now.Sub(start) > 4*time.Second && read(now, line) }
	for range 12 {
		s.Run("send PRIVMSG bo :" + strings.Repeat("x", 150))
	}
	if s.run(3 * time.Minute); len(s.delivered) != 12 {
		t.Errorf("%d lines were delivered", len(s.delivered))
	}
}

func TestKnownServerThatMissesAPongHasNotConfirmed(t *testing.T) {
	connect(t, solanum, engine.Config{}).Run("send PRIVMSG bo :hi\nwait 30s\nnever Message...\nevent Done 1 error: the server did not answer in time")
}
