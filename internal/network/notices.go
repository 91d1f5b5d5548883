package network

import (
	"time"

	"example.com/sluice/internal/network/notices"
	"example.com/sluice/storage"
)

// Notices tells the user of faults, mentions and invitations, each once, in the bot's buffer.
type Notices struct {
	list notices.List
	// overflows counts what has been dropped at each limit.
	overflows map[overflow]uint
}

func (ns *Notices) post(n Locked, id string, kind notices.Kind, headline, text string) {
	ns.list.Post(bot{n}, id, kind, headline, text)
}

func (ns *Notices) raise(n Locked, kind notices.Kind, subject, cause, text string) {
	ns.list.Raise(bot{n}, kind, subject, cause, text)
}

func (ns *Notices) clear(n Locked, kind notices.Kind, subject, text string) {
	ns.list.Clear(bot{n}, kind, subject, text)
}

// PostBroadcast tells the user what an administrator said to all at a time, unless this network has told it already.
func (ns *Notices) PostBroadcast(n Locked, at time.Time, text string) {
	ns.post(n, ns.list.ID(notices.Broadcast, at.UnixNano()), notices.Broadcast, text, text)
}

// Active returns the notices that are neither dismissed nor over, oldest first.
func (ns *Notices) Active() []storage.Notice { return ns.list.Active() }

// Dismiss dismisses the notice of that id, or all if id is "all", and returns how many that was.
func (ns *Notices) Dismiss(n Locked, id string) int { return ns.list.Dismiss(bot{n}, id) }

// ProblemsSince returns the standing faults and undelivered messages that were told after a position, for a receiver that gets no playback.
func (ns *Notices) ProblemsSince(n Locked, seq storage.Seq) (records []storage.Record) {
	for _, notice := range ns.Active() {
		if notice.Seq > seq && notices.IsProblem(notice) {
			records = append(records, bot{n}.record(notices.MsgID(notice.ID), notice.Time, notice.Text))
		}
	}
	return records
}

const pushNotice notices.Kind = "push"

// ReportPushFault tells the user, once, that pushes to a subscription or webhook are failing.
func (ns *Notices) ReportPushFault(n Locked, target, text string) {
	ns.raise(n, pushNotice, target, "", text)
}

// ClearPushFault ends that fault, if there is one, and tells text unless that is empty.
func (ns *Notices) ClearPushFault(n Locked, target, text string) {
	ns.clear(n, pushNotice, target, text)
}

// unreadable is the kind of notice about lines from the server that were too long or malformed.
const unreadable notices.Kind = "unreadable"

// reportSkipped logs such a line, and tells the user of the first on each connection.
// No buffer can be marked, since the line does not show whose it was.
func (ns *Notices) reportSkipped(n Locked, cause error) {
	n.Network.Log.Warn("skipped a line from the server", "err", cause)
	if n.Core.Ready() {
		ns.raise(n, unreadable, "", "", n.Network.Name+" sent a line that is too long or is not IRC, so Sluice skipped it. The bouncer's log lists any more.")
	}
}
