package engine

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/wire"
)

// The tests of this file drive one part of a Core with only the parts beneath it.

func testWriter(cfg Config) *writer {
	cfg.Nick = "me"
	u := newUpstream(cfg.withDefaults())
	u.now = time.Unix(1e9, 0)
	e := &encoder{upstream: u}
	return &writer{upstream: u, encoder: e, pacer: &pacer{upstream: u, encoder: e}}
}

func parse(t *testing.T, line string) *ircmsg.Message {
	t.Helper()
	m, err := ircmsg.ParseLine(line)
	if err != nil {
		t.Fatal(err)
	}
	return &m
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

// A recorder is a listener that keeps what it is told.
type recorder struct {
	calls  []string
	onDone func(*pendingCommand, error)
}

func (*recorder) commandSent(*pendingCommand) {}
func (*recorder) commandRead(*pendingCommand) {}
func (*recorder) capsChanged()                {}
func (r *recorder) registered()               { r.calls = append(r.calls, "registered") }

func (r *recorder) commandDone(cmd *pendingCommand, err error) {
	r.calls = append(r.calls, fmt.Sprint(cmd.command, " ", err))
	if r.onDone != nil {
		r.onDone(cmd, err)
	}
}

func (t *tracker) reply(m *ircmsg.Message) *pendingCommand {
	cmd, last := t.match(m)
	if cmd != nil {
		t.progress(cmd)
	}
	if last {
		t.complete(cmd, nil)
	}
	return cmd
}

func TestTrackerTakesALaterReplyAsConfirmation(t *testing.T) {
	told := &recorder{}
	tr := newTracker(testWriter(Config{}), told)
	tr.send(internalRequest(wire.New("PRIVMSG", "#go", "hi")))
	whois := tr.send(internalRequest(wire.New("WHOIS", "bo")))
	if tr.reply(parse(t, "311 me cy u h * :Cy")) != nil {
		t.Error("a reply about someone else was matched")
	}
	if tr.reply(parse(t, "311 me bo u h * :Bo")) != whois {
		t.Error("the reply was not matched to its WHOIS")
	}
	wantLines(t, told.calls, "PRIVMSG <nil>")
	tr.reply(parse(t, "318 me bo :End"))
	wantLines(t, told.calls, "PRIVMSG <nil>", "WHOIS <nil>")
}

func TestTrackerMatchesByLabel(t *testing.T) {
	w := testWriter(Config{})
	w.caps.enabled["labeled-response"], w.caps.enabled["batch"] = true, true
	tr := newTracker(w, &recorder{})
	tr.send(internalRequest(wire.New("WHOIS", "bo")))
	second := tr.send(internalRequest(wire.New("WHOIS", "bo")))
	wantLines(t, w.flush(), "@label=1 WHOIS bo", "@label=2 WHOIS bo")
	if tr.reply(parse(t, "@label=2 401 me bo :No such nick")) != second {
		t.Error("the label was not followed")
	}
}

func TestTrackerTimesOutOnlyWithoutProgress(t *testing.T) {
	told := &recorder{}
	tr := newTracker(testWriter(Config{}), told)
	tr.send(internalRequest(wire.New("LIST")))
	for range 3 {
		tr.now = tr.now.Add(replyTimeout - time.Second)
		tr.tick()
		tr.reply(parse(t, "322 me #go 1 :"))
	}
	wantLines(t, told.calls)
	tr.now = tr.deadline()
	tr.tick()
	wantLines(t, told.calls, "LIST "+ErrTimeout.Error())
}

// nothing is a source of no joins and no lookups.
type nothing struct {
	joinSource
	lookupSource
}

func (nothing) hold() hold                  { return hold{long: true} }
func (nothing) exists() bool                { return false }
func (nothing) busy() bool                  { return false }
func (nothing) isQueued(string) bool        { return false }
func (nothing) nextTurn() (time.Time, bool) { return time.Time{}, false }

func testScheduler(throttle Throttle) *scheduler {
	w, told := testWriter(Config{Throttle: throttle}), &recorder{}
	w.phase, w.pongs = ready, pongsAnswered
	w.pacer.chooseModel()
	s := &scheduler{
		upstream: w.upstream, requests: &requestQueues{upstream: w.upstream}, tracker: newTracker(w, told), pacer: w.pacer, encoder: w.encoder,
		joins: nothing{}, lookups: nothing{}, loginPending: func() bool { return false },
	}
	told.onDone = s.commandDone
	return s
}

func (s *scheduler) queueWhois(nicks ...string) {
	for _, nick := range nicks {
		s.requests.user.push(internalRequest(wire.New("WHOIS", nick)))
	}
}

func (s *scheduler) flush() []string {
	s.sendDue()
	return s.tracker.writer.flush()
}

func TestSchedulerKeepsWithinTheWindow(t *testing.T) {
	s := testScheduler(Throttle{burst: 100, every: time.Second})
	s.queueWhois("a", "b", "c", "d", "e", "f")
	wantLines(t, s.flush(), "WHOIS a", "WHOIS b", "WHOIS c", "WHOIS d")
	s.tracker.reply(parse(t, "318 me a :End"))
	wantLines(t, s.flush(), "WHOIS e")
}

func TestSchedulerKeepsToTheRate(t *testing.T) {
	s := testScheduler(Throttle{burst: 2, every: 3 * time.Second})
	s.queueWhois("a", "b", "c")
	wantLines(t, s.flush(), "WHOIS a", "WHOIS b")
	if wait := s.plan().at.Sub(s.now); wait != 3*time.Second {
		t.Errorf("the third line waits %v", wait)
	}
}

func TestSchedulerSendsSetupThenTheUserThenBackgroundWork(t *testing.T) {
	s := testScheduler(Throttle{name: noThrottle})
	s.requests.addBackground(internalRequest(wire.New("WHOIS", "background")))
	s.queueWhois("user")
	s.requests.addSetup(internalRequest(wire.New("WHOIS", "setup")))
	wantLines(t, s.flush(), "WHOIS setup", "WHOIS user", "WHOIS background")
}

func TestRegistrationLogsInBeforeItEndsNegotiation(t *testing.T) {
	w, told := testWriter(Config{SASL: &SASL{Username: "me", Password: "pw"}}), &recorder{}
	reg := newRegistration(w, told)
	reg.start(Address{})
	wantLines(t, w.flush(), "CAP LS 302", "NICK me", "USER me 0 * :me")
	for _, step := range []struct {
		handle func(*incoming)
		line   string
		want   []string
	}{
		{reg.onCap, "CAP * LS :sasl unheard-of", []string{"CAP REQ :sasl"}},
		{reg.onNickRefused, "433 * me :In use", []string{"NICK me_"}},
		{reg.onCap, "CAP * ACK :sasl", []string{"AUTHENTICATE PLAIN"}},
		{reg.sasl.onAuthenticate, "AUTHENTICATE +", []string{"AUTHENTICATE AG1lAHB3"}},
		{reg.sasl.onSuccess, "903 me_ :Success", []string{"CAP END"}},
		{reg.onWelcome, "001 me_ :Welcome", nil},
	} {
		step.handle(&incoming{Message: Message{Message: *parse(t, step.line)}})
		wantLines(t, w.flush(), step.want...)
	}
	wantLines(t, told.calls)
	w.now = w.now.Add(motdTimeout)
	reg.tick()
	wantLines(t, told.calls, "registered")
}

func TestRegistrationGivesUpWithoutAWelcome(t *testing.T) {
	reg := newRegistration(testWriter(Config{}), &recorder{})
	reg.start(Address{})
	reg.now = reg.now.Add(registerTimeout)
	reg.tick()
	if !errors.Is(reg.err, ErrDeadLink) {
		t.Errorf("got %v", reg.err)
	}
}
