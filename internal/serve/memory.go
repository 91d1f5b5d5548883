package serve

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// gcPercent is how far the heap may outgrow what is live. Go's own is 100.
	gcPercent = 50

	// A burst is over at the first second that allocates less than quietBytes,
	// once burstBytes have been allocated since the last.
	quietBytes = 64 << 10
	burstBytes = 4 << 20
)

// keepSmall holds the process near the size of its live data until ctx is done.
// A bouncer is mostly idle, and an idle Go program keeps the garbage of its
// last burst for minutes. GOGC, if set, leaves all this to the runtime.
func keepSmall(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(gcPercent)
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var previous, released uint64
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		metrics.Read(sample)
		allocated := sample[0].Value.Uint64()
		if allocated-previous < quietBytes && allocated-released >= burstBytes {
			debug.FreeOSMemory()
			released = allocated
		}
		previous = allocated
	}
}
