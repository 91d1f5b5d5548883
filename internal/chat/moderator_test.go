package chat

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	"example.com/sluice/engine"
	"example.com/sluice/internal/rules"
	"example.com/sluice/internal/testkit/seeded"
)

// moderating runs test in #go, on a server with those ISUPPORT tokens, where di's address and account are known.
func moderating(t *testing.T, tokens string, test func(*session, Moderator)) {
	t.Helper()
	connect(t, "account-notify extended-join", engine.Config{}, func(s *session) {
		s.run("<- :irc.test 005 me " + tokens + " :are supported").join("#go").run("<- :di!~d@home.test JOIN #go diana :Di")
		test(s, s.Current.Moderator("#go"))
	})
}

func TestEachFamilyGetsItsOwnQuiet(t *testing.T) {
	for tokens, want := range map[string]string{
		"CHANMODES=eIbq,k,l,nt EXTBAN=$,am":                                       "+q $a:diana",
		"CHANMODES=eIbq,k,l,nt":                                                   "+q *!*@home.test",
		"CHANMODES=b,k,l,nt PREFIX=(qov)~@+ EXTBAN=,m":                            "+b m:*!*@home.test",
		"CHANMODES=b,k,l,nt EXTBAN=,RUm":                                          "+b m:R:diana",
		"CHANMODES=b,k,l,nt EXTBAN=$,am":                                          "+b $m:$a:diana",
		"CHANMODES=b,k,l,nt PREFIX=(qov)~@+ EXTBAN=~,amq ACCOUNTEXTBAN=account,a": "+b ~q:~account:diana",
	} {
		moderating(t, tokens, func(s *session, m Moderator) {
			s.check(m.Add(Quiets, []string{"di"}, nil))
			s.run("-> MODE #go " + want)
		})
	}
	moderating(t, "CHANMODES=b,k,l,nt PREFIX=(qov)~@+", func(s *session, m Moderator) {
		if m.Add(Quiets, []string{"di"}, nil) == nil {
			s.Error("quieted where +q makes an owner")
		}
	})
}

func TestModesAreSentAsManyToALineAsAllowed(t *testing.T) {
	moderating(t, "MODES=2", func(s *session, m Moderator) {
		m.SetModes("+v", []string{"a", "b", "c"})
		long := strings.Repeat("x", 250)
		m.SetModes("+b", []string{long, long})
		s.run("wait 1s\n-> MODE #go +vv a b\n-> MODE #go +v c\n-> MODE #go +b " + long + "\n-> MODE #go +b " + long)
	})
}

func TestSomeoneWhoHasLeftIsLookedUpBeforeTheBan(t *testing.T) {
	moderating(t, "MODES=4", func(s *session, m Moderator) {
		s.check(m.KickBan([]string{"ed"}, "bye now"))
		s.run(`
			-> WHOIS ed
			<- :irc.test 401 me ed :No such nick
			<- :irc.test 318 me ed :End
			wait 1s
			-> WHOWAS ed 1
			<- :irc.test 314 me ed ~e home.test * :Ed
			<- :irc.test 369 me ed :End
			wait 1s
			-> MODE #go +b *!*@home.test
			-> KICK #go ed :bye now
			shows *!*@home.test also matches di
		`)
	})
}

func TestUnbanRemovesEveryBanThatMatchesAndNoQuiet(t *testing.T) {
	moderating(t, "EXTBAN=,Rm", func(s *session, m Moderator) {
		s.check(m.Remove(Bans, []string{"di", "other.test"}))
		s.run(`
			-> MODE #go +b
			<- :irc.test 367 me #go *!*@*.TEST cy 1
			<- :irc.test 367 me #go R:diana cy 1
			<- :irc.test 367 me #go m:di!*@* cy 1
			<- :irc.test 367 me #go bo!*@* cy 1
			<- :irc.test 368 me #go :End
			wait 1s
			-> MODE #go -bb *!*@*.TEST R:diana
			shows ! Nothing on the ban list of #go matches other.test
		`)
	})
}

func TestRepliesAreWorded(t *testing.T) {
	moderating(t, "CHANMODES=beIq,k,l,mnt", func(s *session, _ Moderator) {
		s.run(`
			<- :cy!c@h MODE #go +vv-o+bq-l bo di me a!*@* b!*@*
			shows cy gave voice to bo and di; took operator status from me; banned a!*@*; quieted b!*@*; removed the member limit
			send FROB
			<- :irc.test 421 me FROB :Unknown command
			<- :bo!u@h NOTICE me :` + "\x01VERSION irssi\x01" + `
			shows ! Neither this client nor the server has a command FROB... | bo answered VERSION: irssi
			wait 1s
			send WHOIS bo
			<- :irc.test 317 me bo 7505 1 :seconds idle
			shows bo has been idle for 2 hours 5 minutes
			<- :irc.test 312 me bo irc.test :Mon Jan  4 17:07:42 2027
			shows bo left irc.test on 4 January 2027 at 17:07, by its clock
			<- :ed!u@h PRIVMSG me :` + "\x01VERSION\x01" + `
			is buffers: #go
			<- :bo!u@h NOTICE me :` + "\x01PING 946684800000\x01" + `
			shows bo answered PING in ...s
		`)
	})
}

func TestIgnoredPeopleOpenNoBufferAndRingNoBell(t *testing.T) {
	moderating(t, "MODES=4", func(s *session, _ Moderator) {
		ignores := &s.Current.Network.Rules
		ignores.Add(rules.Rule{Kind: rules.Ignore, Match: "account:Diana"}, func(string) {})
		ignores.Add(rules.Rule{Kind: rules.Ignore, Match: "*.spam.test"}, func(string) {})
		s.run(`
			<- :di!~d@home.test PRIVMSG #go :me: look
			<- :x!x@a.spam.test PRIVMSG me :buy
			is bells: 0
			is buffers: #go
		`)
		ignores.Remove(rules.Rule{Kind: rules.Ignore, Match: "account:diana"}, func(string) {})
		s.run("<- :di!~d@home.test PRIVMSG #go :again\nshows ...joined | di: again")
	})
}

func TestHighlightsAndLevelsHoldWithoutABouncer(t *testing.T) {
	moderating(t, "MODES=4", func(s *session, _ Moderator) {
		s.Current.Network.Rules.Add(rules.Rule{Kind: rules.Highlight, Match: "release"}, func(string) {})
		for _, step := range []struct {
			level rules.Level
			text  string
			bells string
		}{{rules.Default, "hi", "0"}, {rules.Default, "a Release", "1"}, {rules.Nothing, "release!", "1"}, {rules.All, "hello", "2"}} {
			if err := s.Current.SetLevel(step.level, func(string) {}); err != nil {
				t.Fatal(err)
			}
			s.run("<- :di!~d@home.test PRIVMSG #go :" + step.text + "\nis bells: " + step.bells)
		}
	})
}

func TestASlowReaderLosesNoRow(t *testing.T) {
	connect(t, "", engine.Config{}, func(s *session) {
		const rows = engine.MaxBacklog + 5000
		table := s.Current.Network.ListChannels()
		s.run("-> LIST")
		go s.write(strings.Repeat(":irc.test 322 me #a 1 :\r\n", rows) + ":irc.test 323 me :End")
		synctest.Wait()
		for table.Loading {
			(<-s.Loop.Calls())()
		}
		if table.Len() != rows {
			s.Errorf("got %d rows: %v", table.Len(), table.Err)
		}
	})
}

func TestTableIsSortedHoweverItsRowsArrive(t *testing.T) {
	seeded.Check(t, 100, func(t *rapid.T) {
		table := newTable("", 0, Column{Numeric: true})
		table.Filter("1")
		var want, got []int64
		for _, group := range rapid.SliceOf(rapid.SliceOf(rapid.Int64Range(0, 200))).Draw(t, "groups") {
			table.Move(1)
			before := table.Selected()
			for _, n := range group {
				if table.add(fmt.Sprint(n), n, fmt.Sprint(n)); strings.Contains(fmt.Sprint(n), "1") {
					want = append(want, n)
				}
			}
			if before != nil && table.Selected().Key != before.Key {
				t.Fatalf("the cursor left %s", before.Key)
			}
		}
		table.Sort(0, true)
		for i := range table.Len() {
			got = append(got, table.At(i).number)
		}
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
