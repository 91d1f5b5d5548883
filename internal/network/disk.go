package network

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"syscall"
	"time"

	"example.com/sluice/internal/network/notices"
	"example.com/sluice/internal/textio"
	"example.com/sluice/storage"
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
	n.Notices.clear(n, unsaved, "", "") // or this loss would count as a repeat of the last
	n.Notices.raise(n, unsaved, "", "", text)
}

// ReportUnsaved tells the user that the last run ended while its disk had been failing since a time.
// Backfill fetches or marks what the channels lack, but a private conversation may be gone without trace.
func (ns *Notices) ReportUnsaved(n Locked, since time.Time) {
	ns.clear(n, unsaved, "", "")
	ns.raise(n, unsaved, "", "", fmt.Sprintf(
		"Sluice stopped while its disk was failing, so history may lack messages from %s on, including private ones.", since.UTC().Format("2006-01-02 15:04 MST")))
}

const damageNotice notices.Kind = "damage"

// ReportDamage tells the user, once, what damage to the data folder has cost them.
func (ns *Notices) ReportDamage(n Locked, d storage.Damage) {
	text := fmt.Sprintf("Damage to the stored history cost %s in %s. The gap is marked there.", d.Loss(), d.Buffer)
	if d.Part == storage.DatabasePart {
		text = "The bouncer's database is damaged: " + d.Detail + ". Its administrator should run 'sluice check'."
	} else if d.Buffer == "" {
		text = fmt.Sprintf("Damage to the stored history may have cost %s. It is not known in which buffer.", d.Loss())
	}
	ns.raise(n, damageNotice, d.ID, "", text)
}

// ReportDisk tells the user why history cannot be written, or, given nil, that it can be again.
func (ns *Notices) ReportDisk(n Locked, cause error) {
	if cause == nil {
		ns.clear(n, notices.Disk, "", "History is being saved again")
		n.reportDropped()
		return
	}
	if errno, ok := errors.AsType[syscall.Errno](cause); ok {
		cause = errno // without the path, which not every user should see
	}
	ns.raise(n, notices.Disk, "", cause.Error(), fmt.Sprintf(
		"History is not being saved: %v. Messages are still relayed, and are saved once the bouncer's disk has room.", cause))
}
