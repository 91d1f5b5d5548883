package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/sluice/engine"
	"example.com/sluice/replay"
)

var ircnet = server{version: "2.11.2"}

func withChannels(n int) (cfg engine.Config) {
	for i := range n {
		cfg.Channels = append(cfg.Channels, engine.Channel{Name: fmt.Sprintf("#%c", 'a'+i)})
	}
	return cfg
}

func admitTo(s *replay.Script, names string) *replay.Script {
	for name := range strings.SplitSeq(names, ",") {
		s.Receive(":me!u@h JOIN " + name)
		s.Receive(":irc.test 366 me " + name + " :End")
	}
	return s
}

func atSecondGroup(t *testing.T) *replay.Script {
	t.Helper()
	s := connect(t, solanum, withChannels(12)).Run("-> JOIN #a,#b,#c,#d")
	return admitTo(s, "#a,#b,#c,#d").Run("->> JOIN #e,#f,#g,#h\n<- :irc.test PONG irc.test sluice-1")
}

func TestSlowGroupHoldsBackTheNext(t *testing.T) {
	atSecondGroup(t).Run("<- :me!u@h JOIN #e\nwait 3s\n<- :irc.test 353 me = #e :x\nwait 3s\nsilence JOIN...")
}

func TestNoBackgroundQueryDuringAGroup(t *testing.T) {
	atSecondGroup(t).Run("wait 4s\nsilence MODE...")
}

func TestCutDuringALaterGroupMakesJoinsSingle(t *testing.T) {
	atSecondGroup(t).Run("<- :me!u@h JOIN #e\ncut").Run(solanum.registration()).Run("-> JOIN #a")
}

func TestEndOfOneJoinIsNoSilenceOfTheNext(t *testing.T) {
	s := connect(t, ircnet, engine.Config{}).Run("send JOIN #a\nsend JOIN #b\n-> JOIN #a")
	admitTo(s, "#a").Run("->> JOIN #b\n<- :irc.test PONG irc.test sluice-1\nwait 6s\nnever JoinFailed...")
}

func TestJoinQueuedBeforeAPartIsNotRetried(t *testing.T) {
	s := inChannel(t, solanum).Run("send PRIVMSG #go :1\nsend PRIVMSG #go :2\nsend JOIN #go\nsend PART #go\npong\npong\n->> PART #go")
	s.Run("<- :me!u@h PART #go\npong\nwait 6s\nnever JoinFailed...")
}

func TestForwardOfAnAbandonedJoinIsLeft(t *testing.T) {
	connect(t, solanum, withChannels(1)).Run(`
		send PART #a
		<- :irc.test 470 me #a #a-unreg :Forwarding
		<- :me!u@h JOIN #a-unreg
		never Wanted #a-unreg
		->> PART #a-unreg`)
}
