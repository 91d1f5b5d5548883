package network

import (
	"iter"
	"slices"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network/presence"
	"example.com/sluice/internal/rules"
	"example.com/sluice/storage"
)

// A Receiver is given what happens on a network. A device is one. Its methods
// are called with the lock held, and must not wait.
type Receiver interface {
	// Receive takes each record that is committed, in order.
	Receive(Locked, Publication)
	// Notify takes each change that is not a record.
	Notify(Locked, Event)
	Status() ReceiverStatus
}

// A ReceiverStatus describes a receiver.
type ReceiverStatus struct {
	// Name is what the user calls it, and Position the name under which its position is kept.
	Name, Position string
	// Lagging is set while it reads from history and not live. Backlog counts its unwritten bytes.
	Lagging bool
	Backlog int
	// Hidden is set for a receiver that is not a device, which [Receivers.Statuses] leaves out.
	Hidden bool
}

// A Publication is a record on its way to the receivers.
type Publication struct {
	// Record has no Seq if it is not kept in history.
	Record storage.Record
	// Buffer is the first of those in whose history it is, if any.
	Buffer string
	// Unstored is set if the history is full. It is the line as Buffer would have had it, with any secret masked.
	Unstored string
	// Decision says whether the record is ignored, is a highlight, and should notify.
	rules.Decision
	// Requester is the receiver that has already had the record, as the reply to its command.
	Requester Receiver
	// Rendering is shared by the receivers of this record, and empty for the first.
	Rendering *Rendering
}

// IsOutageMark reports whether r says that a channel may lack what was said while we were not connected.
func IsOutageMark(r *storage.Record) bool {
	return strings.HasSuffix(r.Line, gapText) && r.Nick() == ServerName
}

// A Rendering lets receivers that want a record in the same format serialise it once.
type Rendering struct {
	Valid  bool
	Format uint64
	Line   []byte
}

// An Event is one of the types below.
type Event interface{ isEvent() }

type (
	// Upstream passes on an event of the engine: Synced, ProfileChanged, LookedUp or Presence.
	Upstream struct{ Event engine.Event }
	// Connected says that the upstream has registered us, perhaps under another nick.
	Connected struct{}
	// NickChanged says that our nick may differ. Relayed is set if a NICK record has shown that.
	NickChanged struct{ Relayed bool }
	// HostChanged follows the record of someone's CHGHOST.
	HostChanged struct{ Nick, OldMask string }
	// FeaturesChanged says that [Features] may differ from Old.
	FeaturesChanged struct{ Old Features }
	// ChannelHidden says that a channel was detached, or left with no PART from the server.
	ChannelHidden struct{ Name, Reason string }
	// ChannelShown says that a detached channel is back, with its latest messages.
	ChannelShown struct {
		Name   string
		Missed []storage.Record
	}
	// MarkerMoved says that a receiver has marked more of a buffer as read.
	MarkerMoved struct {
		Buffer string
		By     Receiver
	}
	// PreferenceChanged says that a target was pinned, muted or blocked, or that this was undone. By is nil for a command.
	PreferenceChanged struct {
		Target     string
		Preference storage.Preference
		By         Receiver
	}
	// CTCPRequest is a request that only the device For is to answer.
	CTCPRequest struct {
		Record storage.Record
		For    presence.Device
	}
	// Stopped says that the network was removed or renamed, or its user was.
	Stopped struct{ Reason string }
)

func (Upstream) isEvent()          {}
func (Connected) isEvent()         {}
func (NickChanged) isEvent()       {}
func (HostChanged) isEvent()       {}
func (FeaturesChanged) isEvent()   {}
func (ChannelHidden) isEvent()     {}
func (ChannelShown) isEvent()      {}
func (MarkerMoved) isEvent()       {}
func (PreferenceChanged) isEvent() {}
func (CTCPRequest) isEvent()       {}
func (Stopped) isEvent()           {}

// Receivers lists what is attached to a network.
type Receivers struct {
	list []Receiver
	// followers are woken by each record, and read it from history.
	followers []chan<- struct{}
	closed    bool
	rendering Rendering
}

func (rs *Receivers) publish(n Locked, p Publication) {
	p.Rendering = &rs.rendering
	for _, receiver := range rs.list {
		receiver.Receive(n, p)
	}
	rs.rendering = Rendering{}
	for _, wake := range rs.followers {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
}

// Attach adds a receiver. It reports false if the network has stopped.
func (rs *Receivers) Attach(r Receiver) bool {
	switch {
	case rs.closed:
	case r.Status().Hidden:
		// What it stores of a record must be in the journal before a device can have seen that record.
		rs.list = slices.Insert(rs.list, 0, r)
	default:
		rs.list = append(rs.list, r)
	}
	return !rs.closed
}

// Detach removes a receiver. What the user said through it still goes out, but its background queries do not.
func (rs *Receivers) Detach(n Locked, r Receiver) {
	rs.list = slices.DeleteFunc(rs.list, func(other Receiver) bool { return other == r })
	n.Core.Cancel(n.Requests.queriesOf(r)...)
}

// Notify gives an event to every receiver.
func (n Locked) Notify(e Event) {
	for _, r := range n.Receivers.list {
		r.Notify(n, e)
	}
}

// All yields every receiver.
func (rs *Receivers) All() iter.Seq[Receiver] { return slices.Values(rs.list) }

// Statuses describes the devices that are attached, oldest first.
func (rs *Receivers) Statuses() []ReceiverStatus {
	statuses := make([]ReceiverStatus, len(rs.list))
	for i, r := range rs.list {
		statuses[i] = r.Status()
	}
	return slices.DeleteFunc(statuses, func(s ReceiverStatus) bool { return s.Hidden })
}
