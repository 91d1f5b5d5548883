package notices

import (
	"slices"
	"strings"
	"unicode"

	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
)

func faultKey(kind Kind, subject string) string {
	return string(kind) + " " + ircstate.ASCII.Fold(subject)
}

func isFault(notice storage.Notice) bool {
	return !slices.Contains([]Kind{Mention, Invite, Undelivered, Broadcast}, Kind(notice.Kind))
}

// HasFault reports whether the network as a whole has a fault of that kind.
func (l *List) HasFault(kind Kind) bool {
	return l.faults[faultKey(kind, "")].Notice != ""
}

// Raise tells of a fault, unless the same one is already active. subject is a channel, or empty for the network.
func (l *List) Raise(o Owner, kind Kind, subject, cause, text string) {
	key := faultKey(kind, subject)
	fault := l.faults[key]
	// Numbers in a cause, such as a port or the time that a ban has left, differ between repeats.
	cause = strings.Join(strings.FieldsFunc(cause, unicode.IsDigit), "")
	id := l.ID(kind, key, cause, fault.Recoveries)
	if fault.Notice == id {
		return
	}
	l.Post(o, id, kind, text, text)
	fault.Notice = id
	l.faults[key] = fault
	l.store.QueueFault(key, fault)
}

// Clear ends a fault, if there is one, and tells text unless that is empty.
func (l *List) Clear(o Owner, kind Kind, subject, text string) {
	key := faultKey(kind, subject)
	fault := l.faults[key]
	if fault.Notice == "" {
		return
	}
	if text != "" {
		o.Tell(MsgID(fault.Notice)+"-over", text)
	}
	fault = storage.Fault{Recoveries: fault.Recoveries + 1}
	l.faults[key] = fault
	l.store.QueueFault(key, fault)
}

// ClearNetworkFaults silently ends all faults but those of storage, for a network that has been disabled.
func (l *List) ClearNetworkFaults(o Owner) {
	for key := range l.faults {
		if kind, subject, _ := strings.Cut(key, " "); !slices.Contains([]Kind{Disk, HistoryNearlyFull, HistoryFull}, Kind(kind)) {
			l.Clear(o, Kind(kind), subject, "")
		}
	}
}
