package serve

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// The heap may outgrow what is live by gcPercent, where Go's own figure is
	// 100, and by gcRoom more, so that a small one is not collected all the time.
	gcPercent = 20
	gcRoom    = 3500 << 10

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
	// The runtime has no setting for the room, but counts this as live. It is never touched, so it takes no memory.
	defer runtime.KeepAlive(make([]byte, gcRoom*100/gcPercent))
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
