package flood_test

import (
	"testing"
	"time"

	"example.com/sluice/internal/flood"
)

var start = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func model(rules flood.Rules) *flood.Model {
	rules.Throttle = func() flood.Throttle { return flood.Even(flood.Rate{Burst: 1}) }
	return flood.New(rules)
}

// send sends n lines as early as m lets it, and returns when the last one went.
func send(m *flood.Model, line flood.Line, n int) time.Duration {
	now := start
	for range n {
		now = m.Next(m.NextToTarget(now, line), line)
		m.Sent(now, line)
	}
	return now.Sub(start)
}

func TestPace(t *testing.T) {
	perTarget := flood.Rules{PerTarget: flood.Rate{Burst: 5, Every: time.Second}}
	quota := flood.Rules{
		Messages: flood.Quota{Count: 2, Per: time.Minute}, PrivilegedMessages: flood.Quota{Count: 4, Per: time.Minute},
		Joins: flood.Quota{Count: 10, Per: time.Second},
	}
	message, privileged := flood.Line{Target: "#a"}, flood.Line{Target: "#a", Privileged: true}
	for name, c := range map[string]struct {
		flood.Rules
		flood.Line
		n    int
		want time.Duration
	}{
		"a burst":                 {perTarget, message, 5, 0},
		"past the burst":          {perTarget, message, 8, 3 * time.Second},
		"privileged":              {perTarget, privileged, 50, 0},
		"other commands":          {quota, flood.Line{Command: "WHO"}, 50, 0},
		"a quota":                 {quota, message, 5, 2 * time.Minute},
		"a privileged quota":      {quota, privileged, 5, time.Minute},
		"joins count by channels": {quota, flood.Line{Command: "JOIN", Channels: 4}, 3, time.Second},
	} {
		if got := send(model(c.Rules), c.Line, c.n); got != c.want {
			t.Errorf("%s: the last line went after %v, want %v", name, got, c.want)
		}
	}
}

func TestBusyChannelSlowsUsOnlySoMuch(t *testing.T) {
	m, line := model(flood.Rules{PerTarget: flood.Rate{Burst: 5, Every: time.Second}, Shared: true}), flood.Line{Target: "#a"}
	talk := func() {
		for range 100 {
			m.Heard(start, "#a")
		}
	}
	talk()
	if send(m, line, 1) != 0 {
		t.Error("a first message waited")
	}
	talk()
	if wait := m.NextToTarget(start, line).Sub(start); wait != 3*time.Second {
		t.Errorf("the next waits %v", wait)
	}
}

func TestBacklogShrinksAsTheServerReads(t *testing.T) {
	b := flood.Backlog{Cost: func(flood.Line) time.Duration { return 5 * time.Second }}
	for range 5 {
		b.Sent(start, flood.Line{Bytes: 100})
	}
	for limit, want := range map[int]time.Duration{500: 0, 400: 5 * time.Second, 0: 25 * time.Second} {
		if got := b.Below(start, limit).Sub(start); got != want {
			t.Errorf("%d bytes are unread after %v, want %v", limit, got, want)
		}
	}
}
