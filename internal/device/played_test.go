package device

import (
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/sluice/wire"
)

func TestTimeLabelHasTheDateUnlessItIsToday(t *testing.T) {
	now := time.Date(2026, 3, 4, 0, 10, 0, 0, time.Local)
	for ago, want := range map[time.Duration]string{5 * time.Minute: "[00:05] ", 11 * time.Minute: "[2026-03-03 23:59] "} {
		if got := timeLabel(now.Add(-ago).UTC(), now.UTC()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTimeLabelNeverMakesALineTooLong(t *testing.T) {
	const head = ":bo PRIVMSG #go :"
	kept := strings.Repeat("x", wire.MaxBody-len(head+"[12:24] \r\n")-1)
	want := []string{head + "[12:24] " + kept, head + "[12:24] é end"}
	if got := stamped(head+kept+"é end", "[12:24] "); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
