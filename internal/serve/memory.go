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
	// A large heap may grow by maxGrowth, or by minGCPercent if that is more.
	maxGrowth    = 64 << 20
	minGCPercent = 7
	// Collecting such a heap takes long enough to keep two threads busy, and the runtime then polls
	// the sockets only every 10 ms. With minThreads, the kernel shares the cores out instead.
	minThreads = 4
	// upgradeGCPercent holds while connections are handed over, which makes much garbage while messages wait.
	upgradeGCPercent = 60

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
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	var previous, released uint64
	percent := gcPercent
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
		if next := gcPercentFor(sample[1].Value.Uint64()); next != percent {
			percent = next
			debug.SetGCPercent(percent)
			if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) < minThreads {
				runtime.GOMAXPROCS(minThreads)
			}
		}
	}
}

func gcPercentFor(live uint64) int {
	return int(max(min(100*maxGrowth/(live+1), gcPercent), minGCPercent))
}

// favourSpeed holds until keepSmall next starts.
func favourSpeed() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(upgradeGCPercent)
	}
}

// releaseMemory is for a process that has handed over. The second collection empties the pools.
func releaseMemory() {
	runtime.GC()
	debug.FreeOSMemory()
}
