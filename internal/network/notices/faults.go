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
func (b *List) HasFault(kind Kind) bool {
	return b.faults[faultKey(kind, "")].Notice != ""
}

// Raise tells of a fault, unless the same one is already active. subject is a channel, or empty for the network.
func (b *List) Raise(o Owner, kind Kind, subject, cause, text string) {
	key := faultKey(kind, subject)
	fault := b.faults[key]
	// Numbers in a cause, such as a port or the time that a ban has left, differ between repeats.
	cause = strings.Join(strings.FieldsFunc(cause, unicode.IsDigit), "")
	id := b.ID(kind, key, cause, fault.Recoveries)
	if fault.Notice == id {
		return
	}
	b.Post(o, id, kind, text, text)
	fault.Notice = id
	b.faults[key] = fault
	b.store.QueueFault(key, fault)
}

// Clear ends a fault, if there is one, and tells text unless that is empty.
func (b *List) Clear(o Owner, kind Kind, subject, text string) {
	key := faultKey(kind, subject)
	fault := b.faults[key]
	if fault.Notice == "" {
		return
	}
	if text != "" {
		o.Tell(MsgID(fault.Notice)+"-over", text)
	}
	fault = storage.Fault{Recoveries: fault.Recoveries + 1}
	b.faults[key] = fault
	b.store.QueueFault(key, fault)
}

// ClearNetworkFaults silently ends all faults but those of storage, for a network that has been disabled.
func (b *List) ClearNetworkFaults(o Owner) {
	for key := range b.faults {
		if kind, subject, _ := strings.Cut(key, " "); !slices.Contains([]Kind{Disk, HistoryNearlyFull, HistoryFull}, Kind(kind)) {
			b.Clear(o, Kind(kind), subject, "")
		}
	}
}
