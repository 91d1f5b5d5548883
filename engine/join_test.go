package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/replay"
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

// admitted is the server's answer to the JOIN of each channel.
func admitted(channels ...string) (script string) {
	for _, name := range channels {
		script += fmt.Sprintf("<- :me!u@h JOIN %s\n<- :irc.test 366 me %[1]s :End\n", name)
	}
	return script
}

func TestNextGroupWaitsForTheLastOnesMembers(t *testing.T) {
	s := connect(t, solanum, manyChannels(10)).Run("-> JOIN #c00,#c01,#c02,#c03\n" + admitted("#c00", "#c01", "#c02") + `
		<- :me!u@h JOIN #c03
		silence JOIN...
		silence WHO...
		send PRIVMSG #c09 :early
		silence PRIVMSG...
		<- :irc.test 366 me #c03 :End
		->> JOIN #c09,#c04,#c05,#c06
		->> PRIVMSG #c09 :early
	`)
	// A full send queue closes the connection with no reason.
	s.Run("cut" + solanum.registration() + "-> JOIN #c00\n" + admitted("#c00") + "->> JOIN #c01")
}

func TestCallersLongJoinGoesInGroupsToo(t *testing.T) {
	connect(t, solanum, engine.Config{}).Run(`
		send JOIN #a,#b,#c,#d,#e ka
		send PRIVMSG bo :meanwhile
		-> JOIN #a,#b,#c,#d ka
		pong
		silence JOIN...
		->> PRIVMSG bo :meanwhile
	` + admitted("#a", "#b", "#c", "#d") + "->> JOIN #e")
}

const forwardedJoin = "-> JOIN #a\n<- :irc.test 470 me #a #a-unreg :Forwarding\n<- :me!u@h JOIN #a-unreg\n<- :irc.test 366 me #a-unreg :End\npong\n"

func forwarded(t *testing.T) *replay.Script {
	t.Helper()
	return settle(connect(t, open, wanting(engine.Channel{Name: "#a"})).Run(forwardedJoin + `
		never Wanted...
		event JoinFailed #a the server forwards you to #a-unreg
	`))
}

func TestForwardIsLeftOnceALoginLetsUsIn(t *testing.T) {
	s := forwarded(t).Run("<- :irc.test 900 me me!u@h me :Logged in\n->> JOIN #a\n" + admitted("#a") + "->> PART #a-unreg\n<- :me!u@h PART #a-unreg")
	if wanted := s.Core().Wanted(); len(wanted) != 1 || !s.Core().Staying("#a") {
		t.Errorf("we want %v", wanted)
	}
}

func TestForwardIsTriedAgainAndToldOnce(t *testing.T) {
	idle(forwarded(t), time.Minute).Run("->> JOIN #a\n<- :irc.test 477 me #a :You need an account\nnever JoinFailed...")
}

func TestLeavingEitherEndOfAForwardLeavesBoth(t *testing.T) {
	for _, name := range []string{"#a", "#a-unreg"} {
		s := forwarded(t).Run("send PART " + name + "\n->> PART #a-unreg\n<- :me!u@h PART #a-unreg\nevent Wanted #a (removed)")
		idle(s, 2*time.Minute).Run("silence JOIN...\n" + open.registration() + "silence JOIN...")
	}
}

func TestChannelThatTheServerRenamesIsWantedOnce(t *testing.T) {
	for asked, names := range map[string][2]string{
		"!den":                        {"!AB12Cden", "!den"},
		"!!den":                       {"!AB12Cden", "!den"},
		"#" + strings.Repeat("x", 12): {"#" + strings.Repeat("x", 9), "#" + strings.Repeat("x", 12)},
	} {
		to := server{version: "2.11.2p3", tokens: "CHANTYPES=#! CHANNELLEN=10"}
		s := connect(t, to, engine.Config{}).Run("send JOIN " + asked + "\n" + admitted(names[0]) + "pong")
		idle(s, 5*time.Minute).Run("never JoinFailed...")
		if wanted := s.Core().Wanted(); len(wanted) != 1 || wanted[0].Name != names[1] || !s.Core().Staying(names[0]) || !s.Core().Staying(names[1]) {
			t.Errorf("after joining %s we want %v", asked, wanted)
		}
		s.Run(to.registration() + "-> JOIN " + names[1] + "\n" + admitted(names[0]) + "send PART " + names[0] + "\nevent Wanted " + names[1] + " (removed)")
	}
}

func TestSilentJoinIsRetriedAndThenReported(t *testing.T) {
	s := connect(t, solanum, manyChannels(5)).Run("-> JOIN #c00,#c01,#c02,#c03\n" + admitted("#c00", "#c01", "#c02") + "pong\nwait 5s\n->> JOIN #c04\n" + admitted("#c04") + "pong")
	idle(settle(s), 50*time.Second).Run("never JoinFailed...\n->> JOIN #c03\npong\nwait 5s\nevent JoinFailed #c03 the server does not answer")
}

func TestTooManyChannelsRefusesTheRestOfTheLine(t *testing.T) {
	connect(t, solanum, manyChannels(3)).Run(admitted("#c00") + `
		<- :irc.test 405 me #c01 :You have joined too many channels
		pong
		event JoinFailed #c01 You have joined too many channels
		event JoinFailed #c02 You have joined too many channels
	`)
}

func TestInvitationLetsInAWantedChannelAtOnce(t *testing.T) {
	connect(t, server{version: "u2.10.12.10"}, manyChannels(2)).Run(`
		-> JOIN #c00,#c01
		<- :irc.test 473 me #c00 :Invite only
		<- :irc.test 439 me #c01 :Target change too fast. Please wait 100 seconds.
		<- :bo!u@h INVITE me #other
		<- :bo!u@h INVITE me #c01
		pong
		->> JOIN #c01
	` + admitted("#c01") + "pong\n<- :bo!u@h INVITE me #c00\n->> JOIN #c00")
}
