package network

import (
	"testing"

	"example.com/sluice/storage"
)

func TestTimesGoOnRisingWhenOurClockIsSetBack(t *testing.T) {
	var line timeline
	now := earliestTime + 10*day
	previous := line.after(0, now, now)
	now -= day / 2
	for range 3 {
		now += 1000
		at := line.after(previous, line.serverNow(now), now)
		if at <= previous {
			t.Fatalf("%d follows %d", at, previous)
		}
		previous = at
	}
}

func TestFloodDoesNotRunAheadOfTheClock(t *testing.T) {
	var line timeline
	var previous, now storage.Millis
	for i := range storage.Millis(100_000) {
		now = earliestTime + i/100
		previous = line.after(previous, now, now)
	}
	if previous != now {
		t.Errorf("it is %d ms ahead", previous-now)
	}
}
