package replay

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/testkit/script"
)

// A Script plays the server and the user in a conversation with an engine, and
// checks the engine's side. Each line of its text is one step:
//
//	<- LINE            the server sends LINE
//	-> PATTERN         the next line that the engine has sent matches
//	->> PATTERN        some line does; those before it are passed over
//	silence [PATTERN]  the engine has sent nothing more, or nothing that matches
//	event PATTERN      some event matches; those before it are passed over
//	never PATTERN      no event since then matches
//	skip               pass over all lines and events so far
//	pong               the server answers the engine's latest PING
//	wait DURATION      move the clock on
//	connect, cut       start or end a connection
//	send LINE          the user sends a command
//	cancel             the user drops what is queued
//	visible NICK...    the user has these rows on screen
//	ask NICK           the user asks for a profile; refresh NICK insists
//	withdraw           the user no longer waits for any
//	members #CH LIST   the channel has these members, sorted by nick, with prefixes
//	profile NAME LIST  the cache holds these key=value pairs
//
// In a pattern, ... stands for anything. Events are matched as [Event.String]
// gives them. A line that begins with # is a comment.
type Script struct {
	*Session
	t            TB
	sent, events script.Lines
}

// NewScript returns a Script whose engine is not yet connected.
func NewScript(t TB, cfg engine.Config) *Script {
	t.Helper()
	session, err := NewSession(cfg)
	if err != nil {
		t.Fatalf("replay: %v", err)
	}
	s := &Script{Session: session, t: t}
	onEvent, onSent := session.OnEvent, session.OnSent
	session.OnEvent = func(e Event) { onEvent(e); s.events = append(s.events, e.String()) }
	session.OnSent = func(line Sent) { onSent(line); s.sent = append(s.sent, line.Line) }
	return s
}

// Run takes the steps of text, and fails the test at the first that does not hold.
func (s *Script) Run(text string) *Script {
	s.t.Helper()
	for step := range script.Steps(text) {
		take, ok := steps[step.Verb]
		if !ok {
			s.t.Fatalf("%v\nno such step", step)
		} else if err := take(s, step.Rest); err != nil {
			s.t.Fatalf("%v\n%v", step, err)
		}
	}
	return s
}

// Runf formats a text and runs it.
func (s *Script) Runf(format string, args ...any) *Script {
	s.t.Helper()
	return s.Run(fmt.Sprintf(format, args...))
}

var steps = map[string]func(s *Script, rest string) error{
	"<-":       func(s *Script, line string) error { s.Receive(line); return nil },
	"->":       func(s *Script, pattern string) error { return s.sent.Next(pattern) },
	"->>":      func(s *Script, pattern string) error { return s.sent.Find(pattern) },
	"silence":  func(s *Script, pattern string) error { return s.sent.None(cmp.Or(pattern, "...")) },
	"event":    func(s *Script, pattern string) error { return s.events.Find(pattern) },
	"never":    func(s *Script, pattern string) error { return s.events.None(pattern) },
	"skip":     func(s *Script, _ string) error { s.sent, s.events = nil, nil; return nil },
	"connect":  func(s *Script, _ string) error { s.Connect(); return nil },
	"cut":      func(s *Script, _ string) error { s.Disconnect(); return nil },
	"pong":     (*Script).pong,
	"wait":     (*Script).wait,
	"members":  (*Script).members,
	"profile":  (*Script).profile,
	"send":     acting(send),
	"cancel":   acting(func(c *engine.Core, _ string) error { c.CancelQueued(); return nil }),
	"withdraw": acting(func(c *engine.Core, _ string) error { c.Profiles().Withdraw(sessionAsker); return nil }),
	"refresh":  acting(func(c *engine.Core, nick string) error { return c.Profiles().Refresh(sessionAsker, nick) }),
	"ask": acting(func(c *engine.Core, nick string) error {
		_, _, err := c.Profiles().Ask(sessionAsker, nick)
		return err
	}),
	"visible": func(s *Script, nicks string) error { s.Visible(strings.Fields(nicks)...); return nil },
}

func acting(act func(*engine.Core, string) error) func(*Script, string) error {
	return func(s *Script, rest string) (err error) {
		s.Do(func(c *engine.Core) { err = act(c, rest) })
		return err
	}
}

func send(c *engine.Core, line string) error {
	m, err := ircmsg.ParseLine(line)
	if err == nil {
		_, err = c.Send(m)
	}
	return err
}

func (s *Script) pong(string) error {
	for _, sent := range slices.Backward(s.Sent) {
		if token, ok := strings.CutPrefix(sent.Line, "PING "); ok {
			s.Receive("PONG server " + token)
			return nil
		}
	}
	return errors.New("the engine has sent no PING")
}

func (s *Script) wait(duration string) error {
	d, err := time.ParseDuration(duration)
	s.Wait(d)
	return err
}

func (s *Script) members(rest string) error {
	name, want, _ := strings.Cut(rest, " ")
	channel := s.core.State().Channel(name)
	if channel == nil {
		return errors.New("we are not in that channel")
	}
	var got []string
	for _, member := range sortedMembers(channel) {
		got = append(got, member.Prefixes+member.Name())
	}
	return compare(strings.Join(got, " "), want)
}

func (s *Script) profile(rest string) error {
	name, want, _ := strings.Cut(rest, " ")
	return compare(describeProfile(s.core.Profiles().Of(s.core.State().Subject(name))), want)
}

func compare(got, pattern string) error {
	if !script.Match(pattern, got) {
		return fmt.Errorf("got: %s", cmp.Or(got, "nothing"))
	}
	return nil
}
