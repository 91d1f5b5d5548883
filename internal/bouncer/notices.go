package bouncer

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// maxNotices bounds the notices of a network. Past it the oldest goes, and a
// marker alone keeps its condition quiet.
const maxNotices = 1000

// A noticeKind is what a notice is about.
type noticeKind string

// Conditions stand until a recovery. The other kinds are about one message.
const (
	connectionCondition noticeKind = "connection"
	droppedCondition    noticeKind = "dropped"
	loginCondition      noticeKind = "login"
	joinCondition       noticeKind = "join"
	nickCondition       noticeKind = "nick"
	diskCondition       noticeKind = "disk"

	mentionNotice     noticeKind = "mention"
	inviteNotice      noticeKind = "invite"
	undeliveredNotice noticeKind = "undelivered"
)

// A noticeboard holds what a network's user has been told.
//
// Two things keep a fault from being told twice. Its notice has an id that a
// repeat arrives at again, and a marker names the notice that stands. The id
// covers a crash between the two writes; the marker outlasts the notice.
type noticeboard struct {
	notices    map[string]storage.Notice
	conditions map[string]storage.Fault
}

func (n *network) noticeID(kind noticeKind, parts ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q %q", n.id, kind, fmt.Sprintln(parts...)))
	return hex.EncodeToString(sum[:5])
}

// noticeTag is the msgid of the record that tells a notice.
func noticeTag(id string) string { return "notice-" + id }

func (n *network) conditionKey(kind noticeKind, subject string) string {
	return string(kind) + " " + ircstate.ASCII.Fold(subject)
}

// stands reports whether a fault of the network as a whole stands.
func (n *network) stands(kind noticeKind) bool {
	return n.conditions[n.conditionKey(kind, "")].Notice != ""
}

// raiseCondition tells of a fault, unless it is the one that stands.
func (n *network) raiseCondition(kind noticeKind, subject, cause, text string) {
	key := n.conditionKey(kind, subject)
	marker := n.conditions[key]
	// Numbers in a cause, such as a port or the time that a ban has left, differ between repeats.
	cause = strings.Join(strings.FieldsFunc(cause, unicode.IsDigit), "")
	id := n.noticeID(kind, key, cause, marker.Recoveries)
	if marker.Notice == id {
		return
	}
	n.post(id, kind, text, text)
	marker.Notice = id
	n.conditions[key] = marker
	n.bouncer.store.QueueFault(n.id, key, marker)
}

// clearCondition ends a fault, if it stands, and tells of that unless text is empty.
func (n *network) clearCondition(kind noticeKind, subject, text string) {
	key := n.conditionKey(kind, subject)
	marker := n.conditions[key]
	if marker.Notice == "" {
		return
	}
	if text != "" {
		n.tell(noticeTag(marker.Notice)+"-over", text)
	}
	marker = storage.Fault{Recoveries: marker.Recoveries + 1}
	n.conditions[key] = marker
	n.bouncer.store.QueueFault(n.id, key, marker)
}

// dropConditions ends, untold, the faults of a network that is no longer tried.
func (n *network) dropConditions() {
	for key := range n.conditions {
		if kind, subject, _ := strings.Cut(key, " "); noticeKind(kind) != diskCondition {
			n.clearCondition(noticeKind(kind), subject, "")
		}
	}
}

// post files a notice and tells its headline, unless one of that id is there.
func (n *network) post(id string, kind noticeKind, headline, text string) {
	if _, known := n.notices[id]; known {
		return
	}
	if len(n.notices) >= maxNotices {
		// Mentions go first, so that a flood of them cannot bury what needs mending.
		oldest := slices.MinFunc(slices.Collect(maps.Values(n.notices)), func(a, b storage.Notice) int {
			return cmp.Or(cmp.Compare(keepRank(a), keepRank(b)), cmp.Compare(a.Seq, b.Seq))
		})
		n.removeNotice(oldest.ID)
	}
	told := n.tell(noticeTag(id), headline)
	n.notices[id] = storage.Notice{ID: id, Kind: string(kind), Time: told.Time, Seq: told.Seq, Text: oneLine(text)}
	n.bouncer.store.QueueNotice(n.id, n.notices[id])
}

func (n *network) removeNotice(id string) {
	delete(n.notices, id)
	n.bouncer.store.QueueNoticeRemoval(n.id, id)
}

// expireNotices removes the notices about messages from before a time, since they quote them.
func (n *network) expireNotices(before storage.Millis) {
	for id, notice := range n.notices {
		if notice.Time < before && !isCondition(notice) {
			n.removeNotice(id)
		}
	}
}

func keepRank(notice storage.Notice) int {
	if notice.Dismissed || notice.Kind == string(mentionNotice) || notice.Kind == string(inviteNotice) {
		return 0
	}
	return 1
}

// tell says something as the bot, through history, so that each device gets it once.
func (n *network) tell(id, text string) storage.Record {
	r := n.botRecord(id, storage.At(n.core.Now()), text)
	n.history.Append(&r, botNick)
	n.broadcast(&r, nil)
	return r
}

func (n *network) botRecord(id string, at storage.Millis, text string) storage.Record {
	return storage.Record{ID: id, Time: at, Kind: storage.Chat, Line: lineOf(wire.From(botSource, "NOTICE", n.core.Nick(), oneLine(text)))}
}

// standing returns the notices that are neither dismissed nor over, oldest first.
func (n *network) standing() []storage.Notice {
	current := map[string]bool{}
	for _, marker := range n.conditions {
		current[marker.Notice] = true
	}
	notices := slices.DeleteFunc(slices.Collect(maps.Values(n.notices)), func(notice storage.Notice) bool {
		return notice.Dismissed || isCondition(notice) && !current[notice.ID]
	})
	slices.SortFunc(notices, func(a, b storage.Notice) int { return cmp.Compare(a.Seq, b.Seq) })
	return notices
}

func isCondition(notice storage.Notice) bool {
	return !slices.Contains([]noticeKind{mentionNotice, inviteNotice, undeliveredNotice}, noticeKind(notice.Kind))
}

// sendStanding tells a device that gets no playback of the faults that it has not been told.
func (d *device) sendStanding(since storage.Position) {
	n := d.network
	for _, notice := range n.standing() {
		if notice.Seq > since.Seq && (isCondition(notice) || notice.Kind == string(undeliveredNotice)) {
			r := n.botRecord(noticeTag(notice.ID), notice.Time, notice.Text)
			d.unasked().sendRecord(&r)
		}
	}
}

// dismiss takes a notice back from every device that has yet to be told, and
// keeps its record, so that a repeat finds it dismissed.
func (n *network) dismiss(notice storage.Notice) {
	notice.Dismissed = true
	n.notices[notice.ID] = notice
	n.bouncer.store.QueueNotice(n.id, notice)
	r := storage.Record{
		Time: storage.At(n.core.Now()), Kind: storage.Redaction,
		Line: lineOf(wire.From(botSource, "REDACT", n.core.Nick(), noticeTag(notice.ID))),
	}
	n.history.Append(&r, botNick)
	n.broadcast(&r, nil)
}

func (n *network) dismissByID(id string) (count int) {
	for _, notice := range n.standing() {
		if notice.ID == id || id == "all" {
			n.dismiss(notice)
			count++
		}
	}
	return count
}

// Notices returns the standing notices of a network.
func (b *Bouncer) Notices(user, name string) (notices []storage.Notice, err error) {
	err = b.inNetwork(user, name, func(n *network) error {
		notices = n.standing()
		return nil
	})
	return notices, err
}

// Dismiss dismisses the standing notice of that id, or all if id is "all", and returns how many that was.
func (b *Bouncer) Dismiss(user, name, id string) (count int, err error) {
	err = b.inNetwork(user, name, func(n *network) error {
		count = n.dismissByID(id)
		return nil
	})
	return count, err
}
