package network

import (
	"fmt"
	"maps"
	"slices"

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
		target := buffer
		if buffer == storage.ServerBuffer {
			target = n.Core.Nick()
		}
		text := fmt.Sprintf("History lacks %s above: the bouncer's disk could not be written", textio.Count(dropped.Buffers[buffer], "message"))
		n.commitLocal(&storage.Record{
			Time: storage.At(n.Core.Now()), Kind: storage.Chat, Detached: n.Preferences.Has(buffer, storage.Detached),
			Line: LineOf(wire.From(ServerName, "NOTICE", target, text)),
		}, buffer)
	}
	text := fmt.Sprintf("While the disk was failing, Sluice could not save %s in %s. Each gap is marked.",
		textio.Count(dropped.Records, "message"), textio.Count(len(dropped.Buffers), "buffer"))
	if dropped.Changes > 0 {
		text += fmt.Sprintf(" It also lost %s to positions, read markers, channels and the like.", textio.Count(dropped.Changes, "change"))
	}
	n.notices.Clear(n.bot(), unsaved, "", "") // or this loss would count as a repeat of the last
	n.notices.Raise(n.bot(), unsaved, "", "", text)
}
