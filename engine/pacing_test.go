package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/replay"
)

// A rule is a server's throttle, written from its source apart from the
// engine's model of it. Given a line that is ready at now, it returns when the
// server takes the line up.
type rule func(now time.Time, line string) time.Time

func prompt() rule { return func(now time.Time, _ string) time.Time { return now } }

func ergoRule() rule {
	var touched time.Time
	burst := 0
	return func(now time.Time, _ string) time.Time {
		if now.Sub(touched) > 2*time.Second {
			burst = 0
		}
		burst++
		if burst > 5 && now.Sub(touched) < 500*time.Millisecond {
			now = touched.Add(500 * time.Millisecond)
		}
		touched = now
		return now
	}
}

func unrealRule() rule {
	var lag time.Time
	return func(now time.Time, line string) time.Time {
		if lag.Before(now) {
			lag = now
		}
		if lag.Sub(now) >= 10*time.Second {
			now = lag.Add(-9 * time.Second)
		}
		lag = lag.Add(time.Duration(1+len(line)/90) * time.Second)
		return now
	}
}

// A throttled is a server that answers by a rule.
type throttled struct {
	*replay.Script
	rule       rule
	taken      int // of Sent
	busyUntil  time.Time
	inbox      []replay.Sent // with the time at which each is taken up
	mostUnread int
	said       []string
	worstDelay time.Duration // of a PRIVMSG
	lookups    []time.Time
}

func throttle(t *testing.T, to server, r rule, cfg engine.Config) *throttled {
	t.Helper()
	s := &throttled{Script: connect(t, to, cfg), rule: r}
	s.taken = slices.IndexFunc(s.Sent, func(l replay.Sent) bool { return l.Line == "CAP END" }) + 1
	s.run(20 * time.Second)
	return s
}

func (s *throttled) run(d time.Duration) {
	for end := s.Now().Add(d); s.Now().Before(end); s.Wait(10 * time.Millisecond) {
		for s.read(); len(s.inbox) > 0 && !s.inbox[0].Time.After(s.Now()); s.read() {
			line := s.inbox[0].Line
			s.inbox = s.inbox[1:]
			s.answer(line)
		}
	}
}

func (s *throttled) read() {
	for ; s.taken < len(s.Sent); s.taken++ {
		sent := s.Sent[s.taken]
		if s.busyUntil.Before(sent.Time) {
			s.busyUntil = sent.Time
		}
		s.busyUntil = s.rule(s.busyUntil, sent.Line)
		s.inbox = append(s.inbox, replay.Sent{Time: s.busyUntil, Line: sent.Line})
	}
	unread := 0
	for _, waiting := range s.inbox {
		unread += len(waiting.Line)
	}
	s.mostUnread = max(s.mostUnread, unread)
}

func (s *throttled) answer(line string) {
	switch m, _ := ircmsg.ParseLine(line); {
	case m.Command == "PING":
		s.Receive("PONG irc.test " + m.Params[0])
	case m.Command == "PRIVMSG":
		s.said = append(s.said, m.Params[1])
		if s.Core().HasCap("echo-message") {
			s.Receive(":me!u@h " + line)
		}
	case m.Command == "METADATA" && m.Params[1] == "LIST":
		s.lookups = append(s.lookups, s.Now())
		s.Receive(":irc.test 762 me :end")
	}
}

func (s *throttled) everyoneSpeaks(n int) {
	for _, nick := range crowd(n) {
		s.Receive(":" + nick + "!u@h PRIVMSG me :hi")
	}
}

// chat has the user speak at a steady pace, and notes the longest that a message took.
func (s *throttled) chat(every, total time.Duration) {
	for range total / every {
		said, start := len(s.said), s.Now()
		s.Run("send PRIVMSG #go :hello")
		for s.run(10 * time.Millisecond); len(s.said) == said; {
			s.run(10 * time.Millisecond)
		}
		s.worstDelay = max(s.worstDelay, s.Now().Sub(start))
		s.run(every - s.Now().Sub(start))
	}
}

func running(version string) server {
	return server{version: version, caps: "draft/metadata echo-message"}
}

func TestDripSpendsOnlyTheSpareAllowance(t *testing.T) {
	for version, newRule := range map[string]func() rule{"ergo-2.19": ergoRule, "UnrealIRCd-6.1": unrealRule} {
		for _, every := range []time.Duration{1500 * time.Millisecond, 2900 * time.Millisecond, 7 * time.Second} {
			t.Run(fmt.Sprint(version, "/", every), func(t *testing.T) {
				s := throttle(t, running(version), newRule(), engine.Config{})
				s.everyoneSpeaks(300)
				s.chat(every, 3*time.Minute)
				if s.worstDelay > 50*time.Millisecond || len(s.lookups) < 20 {
					t.Errorf("delayed the user by %v, and made %d lookups", s.worstDelay, len(s.lookups))
				}
			})
		}
	}
}

func TestDripRunsAtFullSpeedWhereItCan(t *testing.T) {
	var none engine.Throttle
	if err := none.UnmarshalText([]byte("none")); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		server
		engine.Config
	}{
		"unknown server":         {server: running("other-1")},
		"Ergo with no throttle":  {server: running("ergo-2.19")},
		"SAFERATE":               {server: server{version: "UnrealIRCd-6", caps: "draft/metadata", tokens: "soju.im/SAFERATE"}},
		"overridden by settings": {running("UnrealIRCd-6"), engine.Config{Throttle: none}},
	} {
		t.Run(name, func(t *testing.T) {
			s := throttle(t, c.server, prompt(), c.Config)
			s.everyoneSpeaks(100)
			s.run(30 * time.Second)
			if len(s.lookups) != 100 || s.lookups[99].Sub(s.lookups[0]) != 99*200*time.Millisecond {
				t.Errorf("made %d lookups in %v", len(s.lookups), s.lookups[len(s.lookups)-1].Sub(s.lookups[0]))
			}
		})
	}
}

func TestDripSlowsWithTheRepliesAndRecovers(t *testing.T) {
	inChannel(t, legacy, "a", "b", "c", "d").Run(`
		visible a b c d
		-> METADATA a LIST
		wait 600ms
		silence
		<- :irc.test 762 me :end
		wait 1199ms
		silence
		wait 1ms
		-> METADATA b LIST
		<- :irc.test 762 me :end
		wait 600ms
		-> METADATA c LIST
		<- :irc.test 762 me :end
		wait 300ms
		-> METADATA d LIST
	`)
}

func TestPasteArrivesWholeWithLittleUnread(t *testing.T) {
	for _, length := range []int{10, 400} {
		s := throttle(t, bare, unrealRule(), engine.Config{})
		var want []string
		for i := range 100 {
			want = append(want, fmt.Sprintf("%0*d", length, i))
			s.Run("send PRIVMSG #go :" + want[i])
		}
		s.run(12 * time.Minute)
		if !slices.Equal(s.said, want) || s.mostUnread > 1100 {
			t.Errorf("%d of 100 lines arrived, with up to %d bytes unread", len(s.said), s.mostUnread)
		}
		s.Run("never Done ... error...")
	}
}

func TestPongThenUserThenBackground(t *testing.T) {
	inChannel(t, legacy, "bo").Run(strings.Repeat("send WHOIS x\n", 5) + strings.Repeat("-> WHOIS x\n", 4) + `
		<- :bo!u@bo PRIVMSG #go :hi
		silence
		<- PING :now
		-> PONG :now
		` + strings.Repeat("<- :irc.test 318 me x :End\n", 4) + `
		-> WHOIS x
		-> METADATA bo LIST
	`)
}

func TestSafeRateLiftsThePacing(t *testing.T) {
	connect(t, open, engine.Config{}).Run(strings.Repeat("send WHOIS x\n", 120) + strings.Repeat("-> WHOIS x\n", 120))
}

func TestUserStaysUnderALimitThatDropsClients(t *testing.T) {
	var slow engine.Throttle
	if err := slow.UnmarshalText([]byte("2/3s")); err != nil {
		t.Fatal(err)
	}
	connect(t, bare, engine.Config{Throttle: slow}).Run(strings.Repeat("send WHOIS x\n<- :irc.test 318 me x :End\n", 3) + `
		-> WHOIS x
		-> WHOIS x
		wait 2999ms
		silence
		wait 1ms
		-> WHOIS x
	`)
	s := throttle(t, server{version: "InspIRCd-3"}, prompt(), engine.Config{})
	s.Run(strings.Repeat("send PRIVMSG #go :x\n", 30))
	s.run(5 * time.Second)
	if len(s.said) > 13 {
		t.Errorf("sent InspIRCd %d lines in 5 s", len(s.said))
	}
}

func TestBeingFloodedOffSlowsTheNextConnection(t *testing.T) {
	connect(t, open, engine.Config{}).Run(`
		<- ERROR :Closing link (Excess Flood)
		event Disconnected ...Excess Flood)
	` + open.registration() + strings.Repeat("send WHOIS x\n<- :irc.test 318 me x :End\n", 5) + strings.Repeat("-> WHOIS x\n", 4) + `
		wait 1999ms
		silence
		wait 1ms
		-> WHOIS x
	`)
}
