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

// A strictServer drops lines or clients as a family of real servers does. It is
// written from their source, apart from the engine's model of them.
type strictServer struct {
	*replay.Script
	t *testing.T
	// mayRead reports whether the server reads a line now, and charges for it if so.
	mayRead func(now time.Time, line string) bool
	// refuse returns whether a message or JOIN to target is dropped, and what the server says to that.
	refuse    func(now time.Time, command, target string) (dropped bool, reply string)
	maxUnread int

	taken     int // of Sent
	unread    []string
	delivered []string
	refusals  int
	joined    []string
}

func (s *strictServer) run(d time.Duration) *strictServer {
	s.t.Helper()
	for end := s.Now().Add(d); s.Now().Before(end); s.Wait(50 * time.Millisecond) {
		for s.accept(); len(s.unread) > 0 && s.mayRead(s.Now(), s.unread[0]); s.accept() {
			line := s.unread[0]
			s.unread = s.unread[1:]
			s.answer(line)
		}
	}
	return s
}

func (s *strictServer) accept() {
	s.t.Helper()
	for ; s.taken < len(s.Sent); s.taken++ {
		s.unread = append(s.unread, s.Sent[s.taken].Line+"\r\n")
	}
	if size := len(strings.Join(s.unread, "")); size > s.maxUnread {
		s.t.Fatalf("Excess Flood: %d bytes are unread", size)
	}
}

func (s *strictServer) answer(line string) {
	switch m, _ := ircmsg.ParseLine(line); m.Command {
	case "PING":
		s.Receive(":irc.test PONG irc.test :" + m.Params[0])
	case "WHO":
		s.Receive(":irc.test 315 me " + m.Params[0] + " :End")
	case "PRIVMSG":
		if s.takes(m.Command, m.Params[0]) {
			s.delivered = append(s.delivered, m.Params[1])
			if s.Core().HasCap("echo-message") {
				s.Receive(":me!u@h " + strings.TrimSpace(line))
			}
		}
	case "JOIN":
		for name := range strings.SplitSeq(m.Params[0], ",") {
			if s.takes(m.Command, name) {
				s.joined = append(s.joined, name)
				s.Receive(":me!u@h JOIN " + name)
				s.Receive(":irc.test 366 me " + name + " :End")
			}
		}
	}
}

func (s *strictServer) takes(command, target string) bool {
	dropped, reply := s.refuse(s.Now(), command, target)
	if reply != "" {
		s.refusals++
		s.Receive(reply)
	}
	return !dropped
}

// paste has the user send n lines of mixed lengths, and returns them.
func (s *strictServer) paste(target string, n int) (lines []string) {
	for i := range n {
		lines = append(lines, fmt.Sprintf("%s %0*d", target, 2+i%4*i%400, i))
		s.Run("send PRIVMSG " + target + " :" + lines[i])
	}
	return lines
}

// expect checks that lines were delivered and shown once and in order, and that nothing was called a failure.
func (s *strictServer) expect(lines []string) {
	s.t.Helper()
	var shown []string
	for _, e := range s.Events {
		if m, ok := e.Event.(engine.Message); ok && m.Own && m.Command == "PRIVMSG" {
			shown = append(shown, m.Text())
		}
	}
	if !slices.Equal(s.delivered, lines) || !slices.Equal(shown, lines) {
		s.t.Errorf("of %d lines, %d were delivered and %d shown, or their order changed", len(lines), len(s.delivered), len(shown))
	}
	s.Run("never Done ... error...\nnever JoinFailed...\nnever Disconnected...")
}

func strict(t *testing.T, to server, cfg engine.Config) *strictServer {
	t.Helper()
	s := &strictServer{Script: connect(t, to, cfg), t: t, maxUnread: 1 << 20}
	s.taken = slices.IndexFunc(s.Sent, func(l replay.Sent) bool { return l.Line == "CAP END" }) + 1
	s.mayRead = func(time.Time, string) bool { return true }
	s.refuse = func(time.Time, string, string) (bool, string) { return false, "" }
	return s
}

// asSolanum reads 5 lines and then 2 a second, and keeps a count for each target.
func (s *strictServer) asSolanum() *strictServer {
	var parsed int
	var second int64
	s.mayRead = func(now time.Time, _ string) bool {
		parsed, second = max(parsed-2*int(now.Unix()-second), 0), now.Unix()
		if parsed >= 5 {
			return false
		}
		parsed++
		return true
	}
	type count struct {
		n       int
		since   int64
		noticed bool
	}
	counts := map[string]*count{}
	s.refuse = func(now time.Time, command, target string) (bool, string) {
		if counts[target] == nil {
			counts[target] = &count{}
		}
		c := counts[target]
		if c.since+1 < now.Unix() {
			c.n, c.since = max(c.n-int(now.Unix()-c.since), 0), now.Unix()
			c.noticed = c.noticed && c.n > 0
		}
		switch {
		case command == "JOIN":
		case c.n < 10 && !c.noticed:
			c.n++
		default:
			if !c.noticed {
				c.n, c.noticed = c.n+2, true
			}
			return true, ":irc.test NOTICE me :*** Message to " + target + " throttled due to flooding"
		}
		return false, ""
	}
	return s
}

// asIrcu stalls at 10 seconds of penalty, and gives a new target each 128 seconds after the first 10.
// Unless joinTarget is set, it lets a JOIN through after refusing it.
func (s *strictServer) asIrcu(joinTarget bool) *strictServer {
	var since time.Time
	s.maxUnread = 1000 - len("PONG :a.server.with.a.rather.long.name.example.org\r\n")
	s.mayRead = func(now time.Time, line string) bool {
		if since.Before(now) {
			since = now
		}
		if since.Sub(now) >= 10*time.Second {
			return false
		}
		since = since.Add(time.Duration(2+len(line)/120) * time.Second)
		return true
	}
	var known []string
	next := s.Now().Unix() - 9*128
	s.refuse = func(now time.Time, command, target string) (dropped bool, reply string) {
		switch {
		case slices.Contains(known, target):
		case now.Unix() >= next:
			next, known = next+128, append(known, target)
		case next-now.Unix() < 136:
			next += 2
			reply = fmt.Sprintf(":irc.test 439 me %s :Target change too fast. Please wait %d seconds.", target, next-now.Unix())
			fallthrough
		default:
			dropped = joinTarget || command != "JOIN"
		}
		return dropped, reply
	}
	return s
}

// asTwitch ignores a client that sends 20 messages in 30 seconds or joins 20 channels in 10.
func (s *strictServer) asTwitch() *strictServer {
	sent := map[string][]time.Time{}
	s.refuse = func(now time.Time, command, _ string) (bool, string) {
		span := map[string]time.Duration{"PRIVMSG": 30 * time.Second, "JOIN": 10 * time.Second}[command]
		sent[command] = append(slices.DeleteFunc(sent[command], func(at time.Time) bool { return now.Sub(at) > span }), now)
		return len(sent[command]) > 20, ""
	}
	return s
}

func manyChannels(n int) engine.Config {
	var cfg engine.Config
	for i := range n {
		cfg.Channels = append(cfg.Channels, engine.Channel{Name: fmt.Sprintf("#c%02d", i)})
	}
	return cfg
}

func TestNoFamilyLosesALineWhetherOrNotItIsRecognised(t *testing.T) {
	for version, as := range map[string]func(*strictServer) *strictServer{
		"solanum-1.0-dev":        (*strictServer).asSolanum,
		"hybrid-7.2.2+oftc1.7.3": (*strictServer).asSolanum,
		"ircd-ratbox-3.0.10":     (*strictServer).asSolanum,
		"u2.10.12.19":            func(s *strictServer) *strictServer { return s.asIrcu(false) },
		"2.11.2p3":               func(s *strictServer) *strictServer { return s.asIrcu(true) },
		"tmi.twitch.tv":          (*strictServer).asTwitch,
	} {
		for _, to := range []server{{version: version}, {version: version, caps: "echo-message"}, {}} {
			t.Run(fmt.Sprint(version, to), func(t *testing.T) {
				s := as(strict(t, to, manyChannels(3))).run(time.Minute)
				lines := s.paste("#c00", 60)
				s.run(10 * time.Minute).expect(lines)
				if s.refusals > 0 {
					t.Errorf("the server had to refuse %d lines", s.refusals)
				}
			})
		}
	}
}

var solanum = server{version: "solanum-1.0-dev"}

func TestPasteLeavesRoomForOtherSpeakers(t *testing.T) {
	s := strict(t, solanum, manyChannels(1)).asSolanum().run(time.Minute)
	lines := s.paste("#c00", 60)
	for range 30 {
		if !s.run(3*time.Second).takes("PRIVMSG", "#c00") {
			t.Fatal("a bystander's line was dropped")
		}
		s.Receive(":bo!u@h PRIVMSG #c00 :meanwhile")
	}
	s.run(time.Minute).expect(lines)
}

func TestDroppedLineIsSentAgainInItsPlace(t *testing.T) {
	for _, to := range []server{solanum, {version: solanum.version, caps: "echo-message"}, bare} {
		s := strict(t, to, manyChannels(1)).asSolanum().run(time.Minute)
		lines := s.paste("#c00", 30)
		s.run(10 * time.Second)
		for range 10 { // from people whom the engine does not count
			s.refuse(s.Now(), "PRIVMSG", "#c00")
		}
		s.run(2 * time.Minute).expect(lines)
		if s.refusals != 1 {
			t.Errorf("the server refused %d lines", s.refusals)
		}
	}
}

func TestPrivilegedMembersDoNotWait(t *testing.T) {
	for mode, want := range map[string]int{"#c00 +v me": 20, "#c00 +o me": 20, "me +o": 20, "#c00 +b me": 5} {
		s := strict(t, solanum, manyChannels(1)).run(time.Minute)
		s.Receive(":op!u@h MODE " + mode)
		s.paste("#c00", 20)
		if got := len(s.run(500 * time.Millisecond).delivered); got != want {
			t.Errorf("after MODE %s, %d lines went at once, want %d", mode, got, want)
		}
	}
}

func TestPasteDoesNotHoldUpAnotherConversation(t *testing.T) {
	s := strict(t, solanum, manyChannels(1)).run(time.Minute)
	s.paste("#c00", 20)
	s.Run("send PRIVMSG bo :meanwhile\nsend PART #c00\nsend NICK kit\nsend PRIVMSG bo :after")
	if s.run(time.Second); !slices.Contains(s.delivered, "meanwhile") {
		t.Error("a message waited for a paste elsewhere")
	}
	s.Run("silence PART...\nsilence ...after")
	s.run(time.Minute).Run("->> PRIVMSG #c00 ...19\n->> PART #c00\n->> NICK kit\n->> PRIVMSG bo :after")
}

func TestIrcuJoinsEveryChannelInTimeWithNoFalseNotice(t *testing.T) {
	for joinTarget, patience := range map[bool]time.Duration{true: 23 * time.Minute, false: time.Minute} {
		s := strict(t, server{version: "u2.10.12.19"}, manyChannels(20)).asIrcu(joinTarget).run(patience)
		s.expect(nil)
		s.Run("never Message ...439...")
		if len(s.joined) != 20 {
			t.Errorf("with JOIN_TARGET %v, joined %q", joinTarget, s.joined)
		}
	}
}

func TestIrcuDeliversToEveryNewTarget(t *testing.T) {
	s := strict(t, server{version: "u2.10.12.10+snircd(1.3.4a)"}, manyChannels(20)).asIrcu(false)
	var lines []string
	for _, nick := range crowd(8) {
		lines = append(lines, s.paste(nick, 2)...)
	}
	s.run(30 * time.Minute).Run("never Done ... error...")
	for i := 0; i < len(lines); i += 2 {
		if first := slices.Index(s.delivered, lines[i]); first < 0 || first > slices.Index(s.delivered, lines[i+1]) || len(s.delivered) != len(lines) {
			t.Fatalf("delivered %q", s.delivered)
		}
	}
}

func TestTwitchIsKnownByItsNameAndKeptWithinItsQuotas(t *testing.T) {
	s := strict(t, bare, engine.Config{}).asTwitch()
	s.Run("connect\n<- :tmi.twitch.tv 001 me :Welcome\n<- :tmi.twitch.tv 004 me :-\n<- :tmi.twitch.tv 376 me :>\nevent Disconnected...")
	s.Do(func(c *engine.Core) { _ = c.Join(append(manyChannels(30).Channels, engine.Channel{Name: "#me"})...) })
	if s.run(15 * time.Second); len(s.joined) != 31 {
		t.Fatalf("joined %q", s.joined)
	}
	s.Run("silence WHO...\nsilence MODE...")
	s.refuse = func(time.Time, string, string) (bool, string) { return false, "" }
	lines := s.paste("#me", 30) // a broadcaster may send 100
	s.run(10 * time.Second).expect(lines)
}
