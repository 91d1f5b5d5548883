package engine_test

import (
	"strings"
	"testing"
	"time"

	"example.com/sluice/engine"
)

func TestCommandThatCameTooSoonIsSentAgain(t *testing.T) {
	connect(t, solanum, engine.Config{}).Run(`
		send WHO *.example
		-> WHO *.example
		<- :irc.test 263 me WHO :This command could not be completed because it has been used recently
		<- :irc.test 315 me * :End
		never Message...
		event Deferred 1 11s
		send WHOIS bo
		->> WHOIS bo
		<- :irc.test 318 me bo :End
		event Done 2
		wait 11s
		->> WHO *.example
		<- :irc.test 315 me *.example :End
		event Done 1
	`)
}

func TestCommandThatIsAlwaysTooSoonFailsInTheOpen(t *testing.T) {
	const refusal = "->> AWAY :gone fishing\n<- :irc.test 263 me AWAY :Too soon\n"
	connect(t, solanum, engine.Config{}).Run("send AWAY :gone fishing\n" + strings.Repeat(refusal+"never Done...\nwait 31s\n", 3) + refusal + `
		event Done 1 error: the server dropped it (Too soon)
		wait 31s
		silence AWAY...
	`)
}

func TestMessageToOneTargetTooManyWaitsAloneAndKeepsItsOrder(t *testing.T) {
	connect(t, server{version: solanum.version, caps: labelled.caps}, engine.Config{}).Run(`
		send PRIVMSG bo :one
		send PRIVMSG bo :two
		-> @label=1 PRIVMSG bo :one
		<- @label=1 :irc.test 707 me bo :Targets changing too fast, message dropped
		send PRIVMSG cy :other
		-> @label=2 PRIVMSG cy :other
		<- @label=2 :me!u@h PRIVMSG cy :other
		wait 59s
		<- :irc.test NOTICE me :alive
		silence
		wait 2s
		-> @label=3 PRIVMSG bo :one
		<- @label=3 :me!u@h PRIVMSG bo :one
		-> @label=4 PRIVMSG bo :two
	`)
}

func TestCancelDropsALineThatWaitsToBeSentAgain(t *testing.T) {
	connect(t, solanum, engine.Config{}).Run(`
		send PRIVMSG bo :hi
		<- :irc.test NOTICE me :*** Message to bo throttled due to flooding
		pong
		skip
		cancel
		event Done 1 error: cancelled...
		wait 20s
		silence
	`)
}

func TestOnlyAServerCanSayThatALineWasDropped(t *testing.T) {
	connect(t, solanum, engine.Config{}).Run(`
		send PRIVMSG bo :hi
		<- :mallory!u@h NOTICE me :*** Message to bo throttled due to flooding
		event Message [mallory] ...throttled...
		pong
		event Done 1
		skip
		wait 20s
		silence
	`)
}

func TestDroppedLineIsNotSentAgainBehindALaterOne(t *testing.T) {
	inChannel(t, server{version: solanum.version, caps: labelled.caps}, "@me").Run(`
		send PRIVMSG #go :one
		send PRIVMSG #go :two
		<- @label=3 :irc.test NOTICE me :*** Message to #go throttled due to flooding
		event Done 1 error: the server dropped it (*** Message to #go throttled due to flooding)
	`)
}

func TestRefusalAmongSeveralLinesShowsNoneOfThemAsDelivered(t *testing.T) {
	const three = "send PRIVMSG #go :a\nsend PRIVMSG #go :b\nsend PRIVMSG #go :c\n<- :irc.test PONG irc.test sluice-1\nevent Message ...PRIVMSG #go a\n"
	const refusal = "<- :irc.test 404 me #go :Cannot send\n"
	connect(t, open, engine.Config{}).Run(three + refusal + `
		pong
		never Message ...PRIVMSG...
		event Done 2 error: the server refused this line or one next to it (Cannot send)
		event Done 3 error: the server refused this line or one next to it (Cannot send)
	`)
	connect(t, open, engine.Config{}).Run(three + refusal + refusal + `
		never Message ...PRIVMSG...
		event Done 2 error: the server answered 404: Cannot send
		event Done 3 error: the server answered 404: Cannot send
	`)
}

func TestMessageThatCallerIDDiscardsIsNotShownAsDelivered(t *testing.T) {
	connect(t, solanum, engine.Config{}).Run(`
		send PRIVMSG bo :hi
		<- :irc.test 716 me bo :is in +g mode. Your message was discarded.
		pong
		never Message ...PRIVMSG...
		event Done 1 error: the server answered 716...
	`)
}

func TestNoticeThatIsDroppedSilentlyIsReported(t *testing.T) {
	inChannel(t, server{version: solanum.version, caps: labelled.caps}).Run(`
		send NOTICE #go :hi
		<- @label=3 :irc.test ACK
		event Done 1 error: the server did not pass it on
	`)
}

func TestRefusedLoginIsRetriedTooSlowlyToTripAThrottle(t *testing.T) {
	s := offline(t, engine.Config{SASL: &engine.SASL{Username: "me", Password: "pw"}})
	for connections := 1; ; connections++ {
		s.Run("connect\n<- :irc.test CAP * LS :batch\n<- :irc.test CAP * ACK :batch\nevent Disconnected error: login failed: the server does not offer SASL")
		if last[engine.Disconnected](s).Retry > 70*time.Second {
			break // Solanum has forgotten us by then
		} else if connections == 4 {
			t.Fatal("Solanum turns away the next but one")
		}
	}
	s = offline(t, engine.Config{}).Run("connect\n<- ERROR :Reconnecting too fast, throttled.")
	if retry := last[engine.Disconnected](s).Retry; retry < 90*time.Second {
		t.Errorf("waits %v after being turned away", retry)
	}
}

func TestDroppedMessageIsNotMistakenForAJoin(t *testing.T) {
	inChannel(t, solanum).Run(`
		send PRIVMSG #go :hi
		send PART #go
		send JOIN #go
		<- :irc.test NOTICE me :*** Message to #go throttled due to flooding
		never Message ... PRIVMSG #go hi`)
}

func TestPartWaitsForAMessageThatMayBeDropped(t *testing.T) {
	inChannel(t, solanum).Run("send PRIVMSG #go :bye\nsend PART #go\n-> PRIVMSG #go :bye\nsilence PART...")
}

func TestThrottledAwayDoesNotTakeTheNextOnesReply(t *testing.T) {
	inChannel(t, solanum).Run(`
		send AWAY :x
		send AWAY
		<- :irc.test 263 me AWAY :Wait
		<- :irc.test 305 me :Back
		wait 31s
		never Done ... in time`)
}
