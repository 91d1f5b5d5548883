package chat

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/testkit/script"
	"example.com/sluice/wire"
)

// A session is a Client that is connected to a scripted server. It is also the Client's front end.
type session struct {
	*testing.T
	*Client
	caps   string
	server net.Conn
	// lines carries what the client writes. It waits in sent for the script, or in pings for an answer.
	lines       chan string
	sent, pings script.Lines

	draft   string
	away    bool
	bells   int
	secrets []string
}

func (s *session) Draft() string            { return s.draft }
func (s *session) Busy() bool               { return s.draft != "" }
func (s *session) Watching(b *Buffer) bool  { return b == s.Current && !s.away }
func (s *session) Mentioned(*Buffer, *Line) { s.bells++ }
func (s *session) SentSecret(text string)   { s.secrets = append(s.secrets, text) }
func (s *session) NoNetworks()              { s.Error("asked for a network") }
func (s *session) Failed(err error)         { s.Error(err) }

func (s *session) Opened(previous *Buffer) {
	if previous != s.Current {
		s.draft = s.Current.Draft
	}
}

// connect registers as "me" on a server that offers caps, and runs test on a clock that starts at 2000-01-01T00:00:00Z.
func connect(t *testing.T, caps string, cfg engine.Config, test func(*session)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		s := &session{T: t, caps: caps, server: theirs, lines: make(chan string, 1000)}
		go func() {
			for lines := bufio.NewScanner(theirs); lines.Scan(); {
				s.lines <- lines.Text()
			}
		}()
		cfg.Nick = "me"
		s.check(cfg.Throttle.UnmarshalText([]byte("none")))
		ctx, stop := context.WithCancel(t.Context())
		var err error
		s.Client, err = New(ctx, s, Options{Name: "test", Connect: func(string) (engine.Endpoint, engine.Config) {
			return engine.Endpoint{URL: "irc://127.0.0.1", Dial: func(context.Context, string, string) (net.Conn, error) { return ours, nil }}, cfg
		}})
		s.check(err)
		defer s.Loop.Wait()
		defer theirs.Close()
		defer stop()
		s.wait(5 * time.Second)
		test(s)
	})
}

// inChannel runs a script with #go open, in which bo and cy are too.
func inChannel(t *testing.T, caps, text string) {
	t.Helper()
	connect(t, caps, engine.Config{}, func(s *session) { s.join("#go").run(text) })
}

func (s *session) join(channel string) *session {
	s.Helper()
	return s.run(strings.ReplaceAll(`
		join #x
		-> JOIN #x
		<- :me!u@h JOIN #x
		<- :irc.test 353 me = #x :me @cy bo
		<- :irc.test 366 me #x :End
		wait 1s
		-> WHO #x...
		<- :irc.test 315 me #x :End
		wait 1s
	`, "#x", channel))
}

func (s *session) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *session) write(lines ...string) {
	for _, line := range lines {
		fmt.Fprint(s.server, line+"\r\n")
	}
}

// settle lets the client do all that it can without time passing, and answers its routine commands.
func (s *session) settle() {
	for {
		synctest.Wait()
		select {
		case call := <-s.Loop.Calls():
			call()
		case line := <-s.lines:
			switch verb, rest, _ := strings.Cut(line, " "); {
			case verb == "PING":
				s.pings = append(s.pings, ":irc.test PONG irc.test "+rest)
			case strings.HasPrefix(line, "CAP LS"):
				s.write(":irc.test CAP * LS :server-time message-tags batch " + s.caps)
			case strings.HasPrefix(line, "CAP REQ"):
				s.write(":irc.test CAP * ACK " + strings.TrimPrefix(rest, "REQ "))
			case line == "CAP END":
				s.write(":irc.test 001 me :Welcome", ":irc.test 422 me :No MOTD")
			case strings.HasPrefix(line, "MODE #") && !strings.Contains(rest, " "):
				s.pong() // a server answers in order
				s.write(":irc.test 324 me "+rest+" +nt", ":irc.test 329 me "+rest+" 1")
			case line == "MODE me":
				s.write(":irc.test 221 me +i")
			case strings.HasPrefix(line, "CHATHISTORY TARGETS"):
				s.write(":irc.test BATCH +t draft/chathistory-targets", ":irc.test BATCH -t")
			default:
				s.sent = append(s.sent, line)
			}
		default:
			return
		}
	}
}

func (s *session) pong() {
	s.write(s.pings...)
	s.pings = nil
}

func (s *session) wait(d time.Duration) {
	const tick = 50 * time.Millisecond
	for ; d > 0; d -= tick {
		s.pong()
		s.settle()
		time.Sleep(min(d, tick))
		s.settle()
	}
}

// run plays a script. Its verbs are:
//
//	<- LINE       the server sends a line
//	-> PATTERN    the client has sent such a line; those before it are skipped
//	never PATTERN it has sent none since
//	wait 1s       time passes, and the server answers PINGs
//	join, open, say, send, type, read, top    the user acts
//	shows A | B   the open buffer ends with these lines
//	is WHAT: X    a value of [session.describe]
func (s *session) run(text string) *session {
	s.Helper()
	for step := range script.Steps(text) {
		s.settle()
		if err := s.step(step.Verb, step.Rest); err != nil {
			s.Fatalf("%v: %v", step, err)
		}
	}
	s.settle()
	return s
}

func (s *session) step(verb, rest string) (err error) {
	switch b := s.Current; verb {
	case "<-":
		s.write(rest)
	case "->":
		return s.sent.Find(rest)
	case "never":
		return s.sent.None(rest)
	case "wait":
		var d time.Duration
		d, err = time.ParseDuration(rest)
		s.wait(d)
	case "join":
		return b.Network.Join(rest)
	case "open":
		s.Open(b.Network.Buffer(rest))
	case "say":
		return b.Outbox.Say(rest, nil)
	case "send":
		var m ircmsg.Message
		m, err = ircmsg.ParseLine(rest)
		b.Outbox.Send(m)
	case "type":
		s.draft = rest
	case "read":
		b.Unread.MarkRead()
	case "top":
		b.History.Showing(0, 0)
	case "shows":
		got := describeLines(b)
		got = got[max(len(got)-1-strings.Count(rest, " | "), 0):]
		return match(rest, strings.Join(got, " | "))
	case "is":
		what, want, _ := strings.Cut(rest, ":")
		return match(strings.TrimSpace(want), s.describe(what))
	default:
		return fmt.Errorf("no verb %q", verb)
	}
	return err
}

func match(pattern, got string) error {
	if !script.Match(pattern, got) {
		return fmt.Errorf("got %q", got)
	}
	return nil
}

func describeLines(b *Buffer) (lines []string) {
	for _, l := range b.Lines.list {
		text := [...]string{Privmsg: l.Nick + ": ", Action: "* " + l.Nick + " ", NoticeMessage: "-" + l.Nick + "- ", Error: "! "}[l.Kind] + l.Text
		if l.Kind == Membership {
			text = l.Summary()
		}
		text += [...]string{Sending: " (sending)", Delayed: " (delayed)", Failed: " (failed: " + l.Failure + ")"}[l.Delivery]
		for _, r := range l.Reactions {
			text += " +" + r.Text
		}
		if l.Redacted {
			text += "(redacted)"
		}
		lines = append(lines, text)
	}
	return lines
}

func (s *session) describe(what string) string {
	var words []string
	switch b := s.Current; what {
	case "open":
		return b.Title()
	case "draft":
		return s.draft
	case "bells":
		return strconv.Itoa(s.bells)
	case "typing":
		words = b.Typing.Nicks()
	case "members":
		for _, m := range b.Members.Sorted() {
			words = append(words, strings.TrimSpace(m.Prefix+m.Nick))
		}
	case "buffers": // with their unread messages and mentions
		for _, b := range slices.DeleteFunc(s.Buffers()[1:], (*Buffer).IsMentions) {
			words = append(words, strings.TrimSuffix(fmt.Sprintf("%s=%d@%d", b.Name, b.Unread.Count(), b.Unread.Mentions()), "=0@0"))
		}
	default:
		s.Fatalf("no value %q", what)
	}
	return strings.Join(words, " ")
}

// history answers a CHATHISTORY with bo's messages from first to last, which have their number for id, text and second.
func (s *session) history(target string, first, last int) *session {
	s.write(":irc.test BATCH +h chathistory " + target)
	for i := first; i <= last; i++ {
		at := time.Date(1999, 1, 1, 0, 0, i, 0, time.UTC).Format(wire.TimeFormat)
		s.write(fmt.Sprintf("@batch=h;msgid=%d;time=%s :bo!u@h PRIVMSG %s :%d", i, at, target, i))
	}
	s.write(":irc.test BATCH -h")
	s.wait(time.Second)
	return s
}
