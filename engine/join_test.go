package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/sluice/engine"
)

func wanting(channels ...engine.Channel) engine.Config { return engine.Config{Channels: channels} }

func TestRejoinIsPackedWithKeysFirst(t *testing.T) {
	connect(t, server{tokens: "TARGMAX=JOIN:3"}, wanting(
		engine.Channel{Name: "#a"}, engine.Channel{Name: "#b", Key: "kb"}, engine.Channel{Name: "#c"}, engine.Channel{Name: "#d", Key: "kd"},
	)).Run(`
		-> JOIN #b,#a,#c kb
		<- :irc.test 474 me #a :Banned
		<- :irc.test 474 me #b :Banned
		<- :irc.test 474 me #c :Banned
		->> JOIN #d kd
	`)
}

func TestRejoinFillsLinesWithoutOverflowingThem(t *testing.T) {
	var cfg engine.Config
	for i := range 100 {
		cfg.Channels = append(cfg.Channels, engine.Channel{Name: fmt.Sprintf("#channel%03d", i), Key: strings.Repeat("k", i%3)})
	}
	lines, joined := 0, 0
	for _, sent := range connect(t, open, cfg).Sent {
		if strings.HasPrefix(sent.Line, "JOIN ") {
			lines, joined = lines+1, joined+strings.Count(sent.Line, "#")
		}
		if len(sent.Line) > 510 {
			t.Errorf("a line of %d bytes", len(sent.Line))
		}
	}
	if lines != 3 || joined != 100 {
		t.Errorf("joined %d channels in %d lines, want 100 in 3", joined, lines)
	}
}

func TestKeyIsKeptOnSuccessAndFollowed(t *testing.T) {
	s := connect(t, open, engine.Config{}).Run(`
		send JOIN #go wrong
		<- :irc.test 475 me #go :Bad key
		never Wanted...
		send JOIN #go right
		<- :me!u@h JOIN #go
		<- :irc.test 324 me #go +k *
	`)
	s.Run(open.registration() + `
		-> JOIN #go right
		<- :me!u@h JOIN #go
		<- :bo!u@h MODE #go +lk 5 newer
	`)
	s.Run(open.registration() + `
		-> JOIN #go newer
		<- :me!u@h JOIN #go
		<- :bo!u@h MODE #go -k *
	`)
	s.Run(open.registration() + "-> JOIN #go")
}

func TestJoinIsRetriedAfterLogin(t *testing.T) {
	connect(t, open, wanting(engine.Channel{Name: "#go"}, engine.Channel{Name: "#ban"})).Run(`
		-> JOIN #ban,#go
		<- :irc.test 474 me #ban :Banned
		<- :irc.test 477 me #go :You need an account
		event JoinFailed #ban Banned
		event JoinFailed #go You need an account
		skip
		<- :irc.test 900 me me!u@h me :Logged in
		-> JOIN #ban,#go
	`)
}

func TestOnlyPartEndsTheWishForAChannel(t *testing.T) {
	s := connect(t, open, wanting(engine.Channel{Name: "#Kicked"}, engine.Channel{Name: "#left"}, engine.Channel{Name: "#refused"})).Run(`
		<- :me!u@h JOIN #kicked
		<- :me!u@h JOIN #left
		<- :op!u@h KICK #kicked me
		<- :me!u@h PART #LEFT
		event Wanted #left (removed)
		send PART #refused
		event Wanted #refused (removed)
	`)
	s.Run(open.registration() + "-> JOIN #Kicked")
}

func TestLargeJoinCostsOneWhoOneEventAndNoLookup(t *testing.T) {
	s := settle(connect(t, draft3, engine.Config{})).Run("<- :me!u@h JOIN #go")
	for _, nick := range crowd(499) {
		s.Receive(":irc.test 353 me = #go :" + nick)
	}
	s.Run(`
		silence
		<- :irc.test 366 me #go :End
		event Synced #go
		-> MODE #go
		silence
		<- :irc.test 324 me #go +nt
		<- :irc.test 329 me #go 1700000000
		-> WHO #go %tcuhsnfar,1
	`)
	before := len(s.Events)
	for _, nick := range append(crowd(499), "me") {
		s.Receive(":irc.test 354 me 1 #go u h irc.test " + nick + " G acct :Real")
	}
	s.Run(`
		never ...
		<- :irc.test 315 me #go :End
		event WhoApplied #go (500)
		<- :irc.test 353 me = #go :me p1
		<- :irc.test 366 me #go :End
		wait 50s
		silence
	`)
	if events := len(s.Events) - before; events != 1 {
		t.Errorf("the WHO made %d events", events)
	}
	state := s.Core().State()
	if account, _ := state.Person("p1").Account(); account != "acct" || !state.Person("p1").Away() || state.Channel("#go").Created().Unix() != 1700000000 {
		t.Error("the replies did not reach the state")
	}
}

func TestHugeChannelGetsItsWhoOnlyWhenAsked(t *testing.T) {
	s := inChannel(t, bare, crowd(1000)...)
	for _, sent := range s.Sent {
		if strings.HasPrefix(sent.Line, "WHO") {
			t.Fatalf("sent %q unasked", sent.Line)
		}
	}
	var first, second engine.RequestID
	s.Do(func(c *engine.Core) { first = c.Who(c.State().Channel("#go")) })
	s.Do(func(c *engine.Core) { second = c.Who(c.State().Channel("#go")) })
	if first == 0 || second != first {
		t.Fatalf("the askers got requests %d and %d, want one shared", first, second)
	}
	s.Runf("-> WHO #go\nsilence\n<- :irc.test 315 me #go :End\nevent Done %d", first)
}

func TestBackgroundQueriesGoOneAtATimeAndNotAfterLeaving(t *testing.T) {
	connect(t, open, engine.Config{}).Run(`
		<- :me!u@h JOIN #a
		<- :irc.test 366 me #a :End
		<- :me!u@h JOIN #b
		<- :irc.test 366 me #b :End
		<- :me!u@h JOIN #c
		<- :irc.test 366 me #c :End
		-> MODE #a
		<- :irc.test 329 me #a 1
		-> WHO #a
		silence
		<- :me!u@h PART #b
		<- :irc.test 315 me #a :End
		-> MODE #c
	`)
}

func TestCancelledPartLeavesTheChannelWanted(t *testing.T) {
	inChannel(t, labelled).Run(strings.Repeat("send WHOIS x\n", 4) + "send PART #go\ncancel\n" + labelled.registration() + "-> ...JOIN #go")
}
