// Package notices keeps what the bouncer has told a network's user: faults
// that last until a recovery, and mentions, invitations and
// undelivered messages. Call everything with the network's lock held.
package notices

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/sluice/storage"
)

// maxNotices bounds the notices of a network. Past it the oldest is removed.
const maxNotices = 1000

// A Kind is what a notice is about.
type Kind string

// Faults last until a recovery. Mention, Invite, Undelivered and Broadcast are each about one message.
const (
	Connection Kind = "connection"
	Dropped    Kind = "dropped"
	Login      Kind = "login"
	Join       Kind = "join"
	Nick       Kind = "nick"
	Disk       Kind = "disk"

	HistoryNearlyFull Kind = "history-nearly-full"
	HistoryFull       Kind = "history-full"

	Mention     Kind = "mention"
	Invite      Kind = "invite"
	Undelivered Kind = "undelivered"
	Broadcast   Kind = "broadcast"
)

// An Owner puts the bot's messages into history, from which each device gets them once.
type Owner interface {
	// Tell says text in a message with the given msgid, and returns its record.
	Tell(msgid, text string) storage.Record
	// Retract redacts such a message.
	Retract(msgid string)
	// Overflowed says that a notice which was not dismissed has been removed for lack of room. It may post one.
	Overflowed()
}

// A Store saves a list's changes without waiting.
type Store interface {
	QueueNotice(storage.Notice)
	QueueNoticeRemoval(notice string)
	QueueFault(key string, c storage.Fault)
}

// A List holds one network's notices, and sees that none is told twice.
//
// A repeat of a fault computes the same notice id, and the stored fault
// names its current notice. Both are needed: the id covers a crash between the
// two writes, and the stored fault remains after the notice has been removed.
type List struct {
	store   Store
	network storage.NetworkID
	notices map[string]storage.Notice
	faults  map[string]storage.Fault
	// expendable holds the ids that are next to be removed for lack of room, so that a flood sorts the notices only now and then.
	expendable []string
}

// New returns a list with what the store held of a network.
func New(store Store, network storage.NetworkID, notices map[string]storage.Notice, faults map[string]storage.Fault) List {
	return List{store: store, network: network, notices: notices, faults: faults}
}

// ID returns the id of the notice that parts identify. Ids are stored, so the hash must not change.
func (l *List) ID(kind Kind, parts ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q %q", l.network, kind, fmt.Sprintln(parts...)))
	return hex.EncodeToString(sum[:5])
}

// MsgID returns the msgid of the message that tells a notice.
func MsgID(id string) string { return msgIDPrefix + id }

// IDOf is the inverse of [MsgID]. It reports false for any other message.
func IDOf(msgid string) (string, bool) { return strings.CutPrefix(msgid, msgIDPrefix) }

const msgIDPrefix = "notice-"

// Post saves a notice and tells its headline, unless the list has one of that id.
func (l *List) Post(o Owner, id string, kind Kind, headline, text string) {
	if _, known := l.notices[id]; known {
		return
	}
	overflowed := false
	for len(l.notices) >= maxNotices {
		overflowed = l.removeOldest() || overflowed
	}
	told := o.Tell(MsgID(id), headline)
	l.notices[id] = storage.Notice{ID: id, Kind: string(kind), Time: told.Time, Seq: told.Seq, Text: OneLine(text)}
	l.store.QueueNotice(l.notices[id])
	if overflowed {
		o.Overflowed()
	}
}

// removeOldest makes room for a notice. Mentions go first, so that a flood of them cannot bury a fault.
// It reports whether it has removed one that was not dismissed.
func (l *List) removeOldest() bool {
	if len(l.expendable) == 0 {
		sorted := slices.SortedFunc(maps.Values(l.notices), func(a, b storage.Notice) int {
			return cmp.Or(cmp.Compare(keepRank(a), keepRank(b)), cmp.Compare(a.Seq, b.Seq))
		})
		for i, notice := range sorted {
			if i == 0 || keepRank(notice) == 0 {
				l.expendable = append(l.expendable, notice.ID)
			}
		}
	}
	oldest, listed := l.notices[l.expendable[0]]
	l.remove(l.expendable[0])
	l.expendable = l.expendable[1:]
	return listed && !oldest.Dismissed
}

func (l *List) remove(id string) {
	delete(l.notices, id)
	l.store.QueueNoticeRemoval(id)
}

// Expire removes the notices about messages from before a time, since they quote those messages.
func (l *List) Expire(before storage.Millis) {
	for id, notice := range l.notices {
		if notice.Time < before && !isFault(notice) {
			l.remove(id)
		}
	}
}

func keepRank(notice storage.Notice) int {
	if notice.Dismissed || notice.Kind == string(Mention) || notice.Kind == string(Invite) {
		return 0
	}
	return 1
}

// Active returns the notices that are neither dismissed nor over, oldest first.
func (l *List) Active() []storage.Notice {
	current := map[string]bool{}
	for _, fault := range l.faults {
		current[fault.Notice] = true
	}
	notices := slices.DeleteFunc(slices.Collect(maps.Values(l.notices)), func(notice storage.Notice) bool {
		return notice.Dismissed || isFault(notice) && !current[notice.ID]
	})
	slices.SortFunc(notices, func(a, b storage.Notice) int { return cmp.Compare(a.Seq, b.Seq) })
	return notices
}

// IsProblem reports whether a notice is about something that went wrong, unlike a mention or an invitation.
func IsProblem(notice storage.Notice) bool {
	return Kind(notice.Kind) != Mention && Kind(notice.Kind) != Invite
}

// dismiss retracts a notice from the devices, but keeps it so that a repeat is not told.
func (l *List) dismiss(o Owner, notice storage.Notice) {
	notice.Dismissed = true
	l.notices[notice.ID] = notice
	l.store.QueueNotice(notice)
	o.Retract(MsgID(notice.ID))
}

// Dismiss dismisses the active notice of that id, or all if id is "all", and returns how many that was.
func (l *List) Dismiss(o Owner, id string) (count int) {
	for _, notice := range l.Active() {
		if notice.ID == id || id == "all" {
			l.dismiss(o, notice)
			count++
		}
	}
	return count
}

// Erase dismisses a notice and deletes its text, which quotes a message that was redacted.
func (l *List) Erase(o Owner, id string) {
	if notice, ok := l.notices[id]; ok && notice.Text != "" {
		notice.Text = ""
		l.dismiss(o, notice)
	}
}
