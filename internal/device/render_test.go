package device

import (
	"testing"

	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

func TestAppendTimeWritesTheWireFormat(t *testing.T) {
	for _, at := range []storage.Millis{-1, 0, 7, 1799084067050, 1799084067999} {
		if got, want := string(appendTime([]byte("time="), at)), "time="+at.Time().Format(wire.TimeFormat); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
