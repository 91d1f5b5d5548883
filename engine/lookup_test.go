package engine_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
)

const listEnd = "\n<- :irc.test 762 me :end of metadata\n"

func TestSpeakersAreLookedUpInOrder(t *testing.T) {
	inChannel(t, legacy, "bo", "cy").Run(`
		<- :bo!u@bo PRIVMSG #go :hi
		<- :di!u@di PRIVMSG me :in private
		<- :cy!u@cy NOTICE #go :hello
		<- :di!u@di PRIVMSG me :again
		-> METADATA bo LIST
		<- :irc.test 761 me bo display-name * :Bo B` + listEnd + `
		event ProfileChanged bo display-name=Bo B
		wait 199ms
		silence
		wait 1ms
		-> METADATA di LIST` + listEnd + `
		wait 200ms
		-> METADATA cy LIST` + listEnd + `
		wait 20s
		silence
	`)
}

func TestOnlySpeechOfOthersCausesLookups(t *testing.T) {
	inChannel(t, legacy, "bo").Run(`
		<- :cy!u@cy JOIN #go * :Cy
		<- :bo!u@bo TAGMSG #go
		<- :me!u@h PRIVMSG #go :hi
		<- :irc.test NOTICE me :hi
		wait 20s
		silence
	`)
}

func TestWithoutMetadataNoneIsSent(t *testing.T) {
	s := inChannel(t, bare, "bo").Run("<- :bo!u@bo PRIVMSG #go :hi\nvisible bo\n<- :irc.test 774 me #go 1\nwait 20s")
	for _, sent := range s.Sent {
		if strings.Contains(sent.Line, "METADATA") {
			t.Errorf("sent %q", sent.Line)
		}
	}
}

func TestEmptyDripHasNoTimer(t *testing.T) {
	s := inChannel(t, legacy, "bo").Run("visible bo\n<- :irc.test 401 me bo :No such nick")
	if wait := s.Core().Deadline().Sub(s.Now()); wait != time.Minute {
		t.Errorf("wakes in %v, want only for the link's ping", wait)
	}
}

func TestOneLookupPerPerson(t *testing.T) {
	s := inChannel(t, legacy, "bo").Run(`
		<- :bo!u@bo PRIVMSG #go :one
		-> METADATA bo LIST
		<- :bo!u@bo PRIVMSG #go :two
		ask BO
		visible bo` + listEnd + `
		event LookedUp bo
		<- :bo!u@bo NICK rob
		<- :me!u@h JOIN #two
		<- :rob!u@bo JOIN #two * :Bo
		<- :rob!u@bo PART #go
	`)
	if askers := last[engine.LookedUp](s).Askers; len(askers) != 1 {
		t.Errorf("answered %v", askers)
	}
	idle(s, 3*time.Hour).Run(`
		<- :rob!u@bo PRIVMSG #two :three
		visible rob
		ask rob
		silence
	`)
}

func TestAnswerLapsesWhereNoSubscriptionKeepsItFresh(t *testing.T) {
	s := inChannel(t, legacy).Run("<- :di!u@di PRIVMSG me :hi\n-> METADATA di LIST" + listEnd)
	idle(s, 9*time.Minute).Run("<- :di!u@di PRIVMSG me :hi\nsilence")
	idle(s, time.Minute).Run("<- :di!u@di PRIVMSG me :hi\n-> METADATA di LIST")
}

func TestVisibilityReportIsCappedAndWithdrawn(t *testing.T) {
	nicks := crowd(60)
	s := inChannel(t, legacy, nicks...)
	s.Visible(nicks[:50]...)
	if waiting := s.Core().Profiles().Waiting(); waiting != 29 {
		t.Errorf("%d lookups wait behind the first", waiting)
	}
	s.Run(`
		-> METADATA p0 LIST` + listEnd + `
		<- :p7!u@p7 PRIVMSG #go :a speaker keeps their place
		visible p55 p2
		wait 200ms
		-> METADATA p2 LIST` + listEnd + `
		wait 200ms
		-> METADATA p7 LIST` + listEnd + `
		wait 200ms
		-> METADATA p55 LIST` + listEnd + `
		wait 20s
		silence
		# Being withdrawn was no miss.
		visible p1
		-> METADATA p1 LIST
	`)
}

func TestViewersDoNotWithdrawEachOthersRows(t *testing.T) {
	s := inChannel(t, legacy, "a", "b").Run("visible a b\n-> METADATA a LIST" + listEnd)
	s.Do(func(c *engine.Core) { c.Profiles().Visible(2, []string{"b"}) })
	s.Run("visible\nwait 200ms\n-> METADATA b LIST")
}

func TestDripIsBounded(t *testing.T) {
	nicks := crowd(metadata.MaxQueue + 50)
	s := inChannel(t, legacy, nicks...)
	for _, nick := range nicks {
		s.Receive(":" + nick + "!u@" + nick + " PRIVMSG #go :hi")
	}
	_, _, err := s.Core().Profiles().Ask(1, nicks[len(nicks)-1])
	if waiting := s.Core().Profiles().Waiting(); waiting != metadata.MaxQueue || !errors.Is(err, metadata.ErrQueueFull) {
		t.Errorf("%d lookups wait, and one more gives %v", waiting, err)
	}
	s.Run("skip\nrefresh p1049" + listEnd + "wait 200ms\n-> METADATA p1049 LIST")
}

func TestMissIsRetriedOnATriggerAfterADoublingBackoff(t *testing.T) {
	const speak = "<- :bo!u@bo PRIVMSG #go :hi\n"
	s := inChannel(t, legacy, "bo").Run(speak)
	for _, minutes := range []int{1, 2, 4, 8, 16, 32, 60, 60} {
		backoff := time.Duration(minutes) * time.Minute
		s.Run("-> METADATA bo LIST\n<- :irc.test 401 me bo :No such nick")
		idle(s, backoff-time.Second).Run(speak + "silence")
		idle(s, backoff/2+time.Second).Run("silence\n" + speak)
	}
	s.Run("-> METADATA bo LIST")
}

func TestTimeoutIsAMiss(t *testing.T) {
	inChannel(t, legacy, "bo", "cy").Run(`
		visible bo cy
		-> METADATA bo LIST
		wait 30s
		event LookedUp bo error: the server did not answer in time
		-> PING sluice-1
		-> METADATA cy LIST
		pong` + listEnd + `
		<- :bo!u@bo PRIVMSG #go :hi
		wait 10s
		silence
	`)
}

func TestDisconnectIsNoMiss(t *testing.T) {
	s := inChannel(t, legacy, "bo").Run("ask bo\n-> METADATA bo LIST\ncut\nevent LookedUp bo error...")
	join(s.Run(legacy.registration()), "bo").Run("<- :bo!u@bo PRIVMSG #go :hi\n-> METADATA bo LIST")
}

func TestRefreshSkipsCacheBackoffAndQueue(t *testing.T) {
	inChannel(t, legacy, "known", "missed", "a", "b").Run(`
		visible known missed a b
		-> METADATA known LIST
		<- :irc.test 761 me known url * :old` + listEnd + `
		wait 200ms
		-> METADATA missed LIST
		<- :irc.test 401 me missed :No such nick
		refresh missed
		wait 200ms
		-> METADATA missed LIST` + listEnd + `
		refresh known
		wait 200ms
		-> METADATA known LIST` + listEnd + `
		event ProfileChanged known -url
		wait 200ms
		-> METADATA a LIST
	`)
}

func TestLookupFollowsANickChange(t *testing.T) {
	inChannel(t, legacy, "bo", "cy", "gone").Run(`
		visible bo gone cy
		-> METADATA bo LIST
		<- :bo!u@bo NICK rob
		<- :cy!u@cy NICK si
		<- :gone!u@gone QUIT :bye
		<- :bo!x@other JOIN #go * :Another
		<- :irc.test 761 me bo display-name * :Another Bo` + listEnd + `
		profile rob
		wait 200ms
		-> METADATA rob LIST` + listEnd + `
		wait 200ms
		-> METADATA si LIST
	`)
}

func TestRateLimitedLookupWaitsAndIsNoMiss(t *testing.T) {
	inChannel(t, draft3, "bo").Run(`
		visible bo
		-> METADATA bo LIST
		<- :irc.test FAIL METADATA RATE_LIMITED bo * 7 :Slow down
		wait 6999ms
		silence
		wait 1ms
		-> METADATA bo LIST
		<- :irc.test BATCH +1 metadata bo
		<- @batch=1 :irc.test 761 me bo avatar * https://example.org/bo.png
		never LookedUp...
		<- :irc.test BATCH -1
		event LookedUp bo avatar=https://example.org/bo.png
	`)
}

func TestBackoffIsJitteredAndBindsAskersToo(t *testing.T) {
	nicks := crowd(20)
	s := inChannel(t, legacy, nicks...)
	s.Visible(nicks...)
	for _, nick := range nicks {
		s.Runf("-> METADATA %s LIST\n<- :irc.test 401 me %[1]s :No such nick\nwait 200ms", nick)
	}
	idle(s, 73*time.Second)
	retried := 0
	for _, nick := range nicks {
		if _, wait, _ := s.Core().Profiles().Ask(1, nick); wait {
			retried++
		}
	}
	if retried < 3 || retried > 17 {
		t.Errorf("%d of 20 may be retried halfway through the jitter", retried)
	}
}

func TestAnswersLapseWithTheSubscription(t *testing.T) {
	inChannel(t, draft3, "bo").Run(`
		visible bo
		-> METADATA bo LIST` + listEnd + `
		<- :irc.test CAP me DEL :draft/metadata-3
		-> CAP REQ :draft/metadata-2
		<- :irc.test CAP me ACK :draft/metadata-2
		wait 1s
		visible bo
		->> METADATA bo LIST
	`)
}

func TestImpossibleNickIsNotLookedUp(t *testing.T) {
	if _, _, err := inChannel(t, legacy).Core().Profiles().Ask(1, strings.Repeat("x", 1000)); !errors.Is(err, metadata.ErrNoTarget) {
		t.Errorf("got %v", err)
	}
}
