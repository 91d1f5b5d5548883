package replay

import (
	"errors"
	"math/rand/v2"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
)

// sessionAsker is who a Session's lookups and visibility reports come from.
const sessionAsker metadata.Asker = 1

// Epoch is where the clock of a [Session] starts, unless a log sets it.
var Epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// ErrCut is the reason that a [Session] gives when its connection is cut.
var ErrCut = errors.New("the connection ended")

// An Event is an engine's event and when it happened.
type Event struct {
	Time time.Time
	engine.Event
}

// A Sent is a line that the engine sent, or would have, and when.
type Sent struct {
	Time time.Time
	Line string
}

// A Session is an engine with no socket, on a clock that only its caller moves.
type Session struct {
	// OnEvent and OnSent are told what the engine does. By default they collect
	// it in Events and Sent; replace them to run in constant memory.
	OnEvent func(Event)
	OnSent  func(Sent)
	Events  []Event
	Sent    []Sent
	// Address is where the engine is told that it has connected to. The zero
	// value stands for a connection that needs no upgrade to TLS.
	Address engine.Address

	core      *engine.Core
	now       time.Time
	connected bool
	// lingers keeps the state of a connection that the server has ended, to be inspected.
	lingers bool
	handle  func(engine.Event)
}

// NewSession returns a Session that is not connected. Unless cfg has a source
// of jitter it gets a seeded one, so that every run is the same.
func NewSession(cfg engine.Config) (*Session, error) {
	if cfg.Rand == nil {
		cfg.Rand = rand.New(rand.NewPCG(1, 1))
	}
	core, err := engine.NewCore(cfg)
	if err != nil {
		return nil, err
	}
	s := &Session{core: core, now: Epoch}
	s.OnEvent = func(e Event) { s.Events = append(s.Events, e) }
	s.OnSent = func(line Sent) { s.Sent = append(s.Sent, line) }
	s.handle = func(e engine.Event) { s.OnEvent(Event{s.now, e}) }
	core.Tick(s.now)
	return s, nil
}

// Core returns the engine, to inspect. Act on it through [Session.Do].
func (s *Session) Core() *engine.Core { return s.core }

// Now returns the time on the Session's clock.
func (s *Session) Now() time.Time { return s.now }

// Do calls f, and then lets the engine report and send what that caused.
func (s *Session) Do(f func(*engine.Core)) {
	f(s.core)
	s.flush()
}

// Connect starts a connection, ending any that is open.
func (s *Session) Connect() {
	s.Disconnect()
	s.connected = true
	s.core.Connected(s.now, s.Address)
	s.flush()
}

// Disconnect cuts the connection, if there is one.
func (s *Session) Disconnect() {
	if s.connected {
		s.connected = false
		s.core.Disconnected(s.now, ErrCut)
		s.flush()
	}
}

// Receive gives the engine a line from the server.
func (s *Session) Receive(line string) {
	s.core.Receive(s.now, line)
	s.flush()
}

// Wait moves the clock on by d, stopping at each of the engine's deadlines on the way.
func (s *Session) Wait(d time.Duration) {
	for end := s.now.Add(d); s.now.Before(end); {
		if next := s.core.Deadline(); next.After(s.now) && next.Before(end) {
			s.now = next
		} else {
			s.now = end
		}
		s.core.Tick(s.now)
		s.flush()
	}
}

func (s *Session) flush() {
	for _, line := range s.core.Flush(s.handle) {
		s.OnSent(Sent{s.now, line})
	}
	if s.core.Err() != nil && !s.lingers {
		s.Disconnect()
	}
}

// Visible reports the nicks that the user has on screen, top row first.
func (s *Session) Visible(nicks ...string) {
	s.Do(func(c *engine.Core) { c.Profiles().Visible(sessionAsker, nicks) })
}
