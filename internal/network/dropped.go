package network

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/sluice/internal/network/notices"
	"example.com/sluice/internal/textio"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// unsaved is the kind of notice that counts what a failing disk has cost.
const unsaved notices.Kind = "unsaved"

// reportDropped logs what the store has dropped, marks the gap in each buffer, and tells the user.
func (n Locked) reportDropped() {
	dropped := n.Network.History.TakeDropped()
	if dropped.Records == 0 && dropped.Changes == 0 {
		return
	}
	n.Network.Log.Error("dropped writes while the disk was failing", "records", dropped.Records, "buffers", len(dropped.Buffers), "changes", dropped.Changes)
	for _, buffer := range slices.Sorted(maps.Keys(dropped.Buffers)) {
		text := fmt.Sprintf("History lacks %s above: the bouncer's disk could not be written", textio.Count(dropped.Buffers[buffer], "message"))
		n.markGap(buffer, storage.At(n.Core.Now()), text)
	}
	text := fmt.Sprintf("While the disk was failing, Sluice could not save %s in %s. Each gap is marked.",
		textio.Count(dropped.Records, "message"), textio.Count(len(dropped.Buffers), "buffer"))
	if dropped.Changes > 0 {
		text += fmt.Sprintf(" It also lost %s to positions, read markers, channels and the like.", textio.Count(dropped.Changes, "change"))
	}
	n.notices.Clear(n.bot(), unsaved, "", "") // or this loss would count as a repeat of the last
	n.notices.Raise(n.bot(), unsaved, "", "", text)
}

// ReportUnsaved tells the user that the last run ended while its disk had been failing since a time.
// Backfill fetches or marks what the channels lack, but a private conversation may be gone without trace.
func (n Locked) ReportUnsaved(since time.Time) {
	n.notices.Clear(n.bot(), unsaved, "", "")
	n.notices.Raise(n.bot(), unsaved, "", "", fmt.Sprintf(
		"Sluice stopped while its disk was failing, so history may lack messages from %s on, including private ones.", since.UTC().Format("2006-01-02 15:04 MST")))
}

// markGap says in a buffer that messages before a time are missing.
func (n Locked) markGap(buffer string, at storage.Millis, text string) {
	target := buffer
	if buffer == storage.ServerBuffer {
		target = n.Core.Nick()
	}
	n.commitLocal(&storage.Record{
		Time: at, Kind: storage.Chat, Detached: n.Preferences.Has(buffer, storage.Detached),
		Line: LineOf(wire.From(ServerName, "NOTICE", target, text)),
	}, buffer)
}

// unreadable is the kind of notice about lines from the server that were too long or malformed.
const unreadable notices.Kind = "unreadable"

// reportSkipped logs such a line, and tells the user of the first on each connection.
// No buffer can be marked, since the line does not show whose it was.
func (n Locked) reportSkipped(cause error) {
	n.Network.Log.Warn("skipped a line from the server", "err", cause)
	if n.Core.Ready() {
		n.notices.Raise(n.bot(), unreadable, "", "", n.Network.Name+" sent a line that is too long or is not IRC, so Sluice skipped it. The bouncer's log lists any more.")
	}
}
