package flood

import (
	"maps"
	"slices"
	"time"
)

// A Snapshot is what a connection has run up against its server's limits, apart from the rules
// themselves. It is part of a released format: fields may be added, but their names and meanings stay.
type Snapshot struct {
	// Drained is when a [Penalty] reaches zero, or when the server reads the last line under a [Fakelag].
	Drained time.Time
	// BurstUsed and Free are those of a Fakelag.
	BurstUsed int
	Free      map[string]int

	Targets         map[string]TargetSnapshot
	Messages, Joins []time.Time
}

// A TargetSnapshot is the count of messages to one target.
type TargetSnapshot struct {
	LastSent, Drained time.Time
}

// Snapshot returns a copy of the model's counts.
func (m *Model) Snapshot() Snapshot {
	s := Snapshot{Targets: map[string]TargetSnapshot{}, Messages: slices.Clone(m.messages), Joins: slices.Clone(m.joins)}
	switch t := m.throttle.(type) {
	case *Penalty:
		s.Drained = t.drained
	case *Fakelag:
		s.Drained, s.BurstUsed, s.Free = t.last, t.used, maps.Clone(t.Free)
	}
	for target, c := range m.targets.counts {
		s.Targets[target] = TargetSnapshot{c.lastSent, c.drained}
	}
	return s
}

// Restore gives a new model the counts of a snapshot.
func (m *Model) Restore(s Snapshot) {
	m.messages, m.joins, m.targets.counts = s.Messages, s.Joins, map[string]count{}
	switch t := m.throttle.(type) {
	case *Penalty:
		t.drained = s.Drained
	case *Fakelag:
		t.last, t.used, t.Free = s.Drained, s.BurstUsed, s.Free
	}
	for target, c := range s.Targets {
		m.targets.set(target, count{c.LastSent, c.Drained})
	}
}

// A BacklogSnapshot is the same for a [Backlog].
type BacklogSnapshot struct {
	Drained time.Time
	Unread  []UnreadLine
}

// Snapshot returns a copy of the estimate.
func (b *Backlog) Snapshot() *BacklogSnapshot {
	return &BacklogSnapshot{b.drained, slices.Clone(b.unread)}
}

// Restore gives a new Backlog the estimate of a snapshot.
func (b *Backlog) Restore(s *BacklogSnapshot) { b.drained, b.unread = s.Drained, s.Unread }
