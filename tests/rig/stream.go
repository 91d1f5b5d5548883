package rig

import (
	"testing"
	"time"

	"gopkg.in/irc.v4"
)

// A Line is a message and the time it was read from the socket.
type Line struct {
	*irc.Message
	At time.Time
}

// A Stream holds the messages that travelled in one direction, and the
// position up to which the test has read them.
type Stream struct {
	tb       testing.TB
	name     string
	lines    feed[Line]
	position int
}

// Expect waits for the next line that matches and moves the position past it,
// so successive calls assert an order.
func (s *Stream) Expect(m Match) Line {
	s.tb.Helper()
	i := s.await(s.position, m)
	s.position = i + 1
	return s.lines.all()[i]
}

// Await waits until a line has matched, however long ago, and leaves the
// position alone. It is for lines whose order the protocol leaves open.
func (s *Stream) Await(m Match) Line {
	s.tb.Helper()
	i := s.await(0, m)
	return s.lines.all()[i]
}

// Seen returns every line so far that matches, without waiting. To show that
// a line never comes, first wait for one that would have to follow it.
func (s *Stream) Seen(m Match) []Line {
	var seen []Line
	for _, line := range s.lines.all() {
		if m.accepts(line.Message) {
			seen = append(seen, line)
		}
	}
	return seen
}

func (s *Stream) await(from int, m Match) int {
	s.tb.Helper()
	i, err := s.lines.await(from, func(line Line) bool { return m.accepts(line.Message) })
	if err != nil {
		s.tb.Fatalf("%s: waiting for %v: %v", s.name, m, err)
	}
	return i
}
