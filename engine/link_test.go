package engine_test

import (
	"strings"
	"testing"
	"time"

	"example.com/sluice/engine"
)

func TestSilentLinkIsPingedAndThenGivenUp(t *testing.T) {
	connect(t, bare, engine.Config{}).Run(`
		wait 59s
		silence
		wait 1s
		-> PING alive
		<- :irc.test PONG irc.test alive
		wait 119s
		-> PING alive
		never Disconnected...
		wait 1s
		event Disconnected error: the server stopped answering...
	`)
}

func TestServerThatNeverWelcomesIsGivenUp(t *testing.T) {
	offline(t, engine.Config{}).Run("connect\n" + strings.Repeat("<- PING x\nwait 30s\n", 3) + "event Disconnected ...no welcome...")
}

func TestBackoffGrowsUntilAConnectionIsStable(t *testing.T) {
	s := offline(t, engine.Config{})
	jittered := false
	for _, seconds := range []int{1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300} {
		idle(s.Run(bare.registration()), 4*time.Minute).Run("cut")
		most := time.Duration(seconds) * time.Second
		retry := last[engine.Disconnected](s).Retry
		if retry > most || retry < most*3/4 {
			t.Fatalf("waits %v, want a little under %v", retry, most)
		}
		jittered = jittered || retry != most
	}
	if !jittered {
		t.Error("no wait was jittered")
	}
	idle(s.Run(bare.registration()), 5*time.Minute).Run("cut")
	if retry := last[engine.Disconnected](s).Retry; retry > time.Second {
		t.Errorf("waits %v after a stable connection", retry)
	}
}

func TestMalformedLinesAreSkipped(t *testing.T) {
	inChannel(t, bare, "bo").Run(`
		<- @only-tags
		event Skipped error: malformed line...
		<- :bo!u@bo KICK
		<- :irc.test 353 me
		<- :irc.test 005
		<- BATCH
		<- :irc.test 352
		<- :irc.test CAP
		<- :bo!u@bo PRIVMSG #go :still here
		event Message [#go] bo PRIVMSG #go still here
		members #go bo me
	`)
}

func TestBatchesAreBounded(t *testing.T) {
	s := connect(t, bare, engine.Config{}).Run("<- BATCH +0 x")
	for i := range 16 {
		s.Run("never Disconnected...").Runf("<- @batch=%d BATCH +%d x", i, i+1)
	}
	s.Run("event Disconnected ...nested more than 16")
}

func TestHistoryNeverChangesThePresent(t *testing.T) {
	inChannel(t, draft3, "bo").Run(`
		<- BATCH +1 chathistory #go
		<- @batch=1 :me!u@h PART #go
		<- @batch=1 :bo!u@bo NICK rob
		<- @batch=1 BATCH +2 draft/multiline #go
		<- @batch=2 :bo!u@bo PRIVMSG #go :old news
		<- @batch=1 BATCH -2
		<- @batch=1 PING :old
		<- BATCH :-1
		event Message (historical) [#go] bo PRIVMSG #go old news
		members #go bo me
		silence
		# InspIRCd uses the same id again.
		<- BATCH +1 netsplit a b
		<- @batch=1 :bo!u@bo QUIT :a b
		event Message [#go] bo QUIT a b
		members #go me
	`)
}

func TestMessagesAreFiledByConversation(t *testing.T) {
	inChannel(t, server{tokens: "STATUSMSG=@+ CHANTYPES=#+"}, "bo").Run(`
		<- :bo!u@bo PRIVMSG @#GO :ops
		event Message [@#go] bo PRIVMSG @#GO ops
		<- :bo!u@bo PRIVMSG me :psst
		event Message [bo] bo PRIVMSG me psst
		<- :me!u@h PRIVMSG bo :yes
		event Message (own) [bo] me PRIVMSG bo yes
		<- :irc.test NOTICE me :from the server
		event Message irc.test NOTICE me from the server
	`)
}

func TestQuitWaitsForTheServerToReadIt(t *testing.T) {
	s := connect(t, bare, engine.Config{})
	s.Do(func(c *engine.Core) { c.Quit("bye") })
	s.Run(`
		-> QUIT bye
		wait 2s
		<- :bo!u@h PRIVMSG me :just in time
		never Disconnected...
		event Message [bo] ...
		<- ERROR :Quit
		event Disconnected error: we quit
	`)
}

func TestTextThatIsNotUTF8KeepsItsBytes(t *testing.T) {
	const channel, text = "#caf\xe9", "ol\xe9"
	s := connect(t, open, engine.Config{}).Runf("<- :me!u@h JOIN %[1]s\n<- :bo!u@h PRIVMSG %[1]s :%[2]s", channel, text)
	if m := last[engine.Message](s); m.Buffer != channel || m.Text() != text {
		t.Errorf("got %q in %q", m.Text(), m.Buffer)
	}
	s.Runf("send PRIVMSG %[1]s :%[2]s\n->> PRIVMSG %[1]s :%[2]s", channel, text)
}
