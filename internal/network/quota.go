package network

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"example.com/sluice/internal/network/notices"
	"example.com/sluice/internal/textio"
	"example.com/sluice/storage"
)

const (
	// The user is warned when history has reached warnShare of its limit.
	warnShare = 0.9
	// A warning, or a full history, lasts until the size is recoveryShare of the limit below where it began.
	// Merging blocks shrinks a history a little, which must not turn either on and off.
	recoveryShare = 0.05

	quotaRemedy = "To make room, keep less with 'network set NAME --keep 90d', delete some with 'sluice forget', or ask an administrator to raise the limit."
)

// A Quota keeps records out of a history that has reached its user's limit. Nothing old is deleted for them.
type Quota struct {
	full bool
	// unstored counts the records that were kept out since the gaps were last closed, and byBuffer those that each buffer lacks.
	unstored int
	byBuffer map[string]int
}

// admits reports whether a record is stored. The bouncer's own always are, since they tell of the limit, and so are redactions.
func (q *Quota) admits(r *storage.Record, from origin) bool {
	return !q.full || from.composed || r.Kind == storage.Redaction
}

// keptOut counts a record that was not stored. The start of each gap is marked at once, so that not even a crash hides it.
func (q *Quota) keptOut(n Locked, buffers []string) {
	if q.byBuffer == nil {
		q.byBuffer = map[string]int{}
	}
	q.unstored++
	for _, name := range buffers {
		if b := n.Network.History.Buffer(name); b != nil {
			name = b.Name()
		} else if len(q.byBuffer) >= maxMarkedBuffers {
			name = storage.ServerBuffer
		}
		if q.byBuffer[name]++; q.byBuffer[name] == 1 {
			n.markGap(name, storage.At(n.Core.Now()), "Your history is full, so messages are not stored from here on")
		}
	}
}

// maxMarkedBuffers bounds the buffers that are made only to mark a gap, since any stranger can start one.
const maxMarkedBuffers = 1000

// closeGaps marks how much each buffer lacks. At a disconnection, that also keeps backfill from fetching what devices have had.
func (q *Quota) closeGaps(n Locked) {
	for _, buffer := range slices.Sorted(maps.Keys(q.byBuffer)) {
		n.markGap(buffer, storage.At(n.Core.Now()), fmt.Sprintf("History lacks %s above: it was full", textio.Count(q.byBuffer[buffer], "message")))
	}
	if q.unstored > 0 {
		n.Network.Log.Warn("did not store messages while the history was full", "records", q.unstored, "buffers", len(q.byBuffer))
	}
	q.unstored, q.byBuffer = 0, nil
}

// SetSize says how large the history of all the user's networks is. The network
// stops or resumes storing as their limit requires, and tells them once of each change.
func (q *Quota) SetSize(n Locked, size int64, limit storage.Limit) {
	reached := func(share float64, state notices.Kind) bool {
		if n.Notices.list.HasFault(state) {
			share -= recoveryShare
		}
		return limit > 0 && float64(size) >= share*float64(limit)
	}
	wasFull, most := n.Notices.list.HasFault(notices.HistoryFull), humanize.IBytes(uint64(max(limit, 0)))
	if q.full = reached(1, notices.HistoryFull); q.full {
		if !wasFull {
			n.Network.Log.Warn("the history is full", "size", size, "limit", limit)
		}
		n.Notices.clear(n, notices.HistoryNearlyFull, "", "")
		n.Notices.raise(n, notices.HistoryFull, "", "", "Your history has reached its limit of "+most+
			". New messages reach connected devices, but are not stored. Nothing old is deleted. "+quotaRemedy)
		return
	}
	if wasFull {
		q.closeGaps(n)
		n.Notices.clear(n, notices.HistoryFull, "", "Your history has room again, so messages are stored. Each gap is marked with how many it lacks.")
	}
	if reached(warnShare, notices.HistoryNearlyFull) {
		n.Notices.raise(n, notices.HistoryNearlyFull, "", "", "Your history is near its limit of "+most+", at which new messages are no longer stored. "+quotaRemedy)
	} else {
		n.Notices.clear(n, notices.HistoryNearlyFull, "", "")
	}
}
