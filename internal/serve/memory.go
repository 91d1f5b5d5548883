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
	// The heap may grow beyond its live data by gcPercent, where Go's default is
	// 100, and by gcHeadroom more. Without the headroom a small heap is collected
	// all the time, and the benchmark's burst of messages needs half as much CPU again.
	gcPercent  = 20
	gcHeadroom = 3500 << 10

	// A burst is over at the first second that allocates less than quietBytes,
	// if burstBytes have been allocated since memory was last released.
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
	// The runtime has no setting for headroom, so this ballast stands in for one:
	// it counts as live data, but is never touched and so takes no memory.
	defer runtime.KeepAlive(make([]byte, gcHeadroom*100/gcPercent))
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
