package engine

import "time"

// A window sums up the pending commands.
type window struct {
	// These count what the server has not read. A sync PING takes bytes, and no line of the window.
	lines, bytes int
	busy         [idle]bool
	// syncAt is when a sync PING is needed at the latest, or zero if the last
	// line will be answered without one.
	syncAt time.Time
	// unechoed is set if the echo of a message waits for that PING.
	unechoed bool
}

func (t *tracker) window() window {
	var w window
	for _, cmd := range t.pending {
		w.busy[cmd.request.class] = true
		if !cmd.read {
			w.bytes += cmd.size
		}
		if !cmd.read && cmd.request.class != syncClass {
			w.lines++
		}
		switch {
		case cmd.label != "" && cmd.spec.sync != syncNever && !cmd.read:
			w.syncAt = cmd.progressed.Add(labelTimeout)
		case !cmd.needsSync():
			w.syncAt, w.unechoed = time.Time{}, false
		case cmd.spec.sync == syncAtOnce, cmd.request.urgent, cmd.throttled != nil:
			w.syncAt = cmd.sent
		default:
			w.syncAt, w.unechoed = sooner(w.syncAt, cmd.sent.Add(syncDelay)), w.unechoed || cmd.needsEcho
		}
	}
	return w
}
