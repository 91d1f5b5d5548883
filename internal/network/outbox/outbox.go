// Package outbox stores what the user has typed until the server has taken it,
// so that neither an outage nor a restart loses a message or sends it twice.
// Call everything with the network's lock held.
package outbox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

const (
	// MaxMessages bounds the messages that wait for a network. The next that is typed is
	// refused. The rest of a paste, which the engine has already taken, is not.
	MaxMessages = 500
	// MaxAge is how long a message still makes sense to its readers.
	MaxAge = 30 * time.Minute
)

// These say why a message was not sent.
var (
	ErrFull   = fmt.Errorf("not sent, because %d messages already wait for the network", MaxMessages)
	ErrSecret = errors.New("not sent: the network is down, and messages that may contain a password are not stored")
	errTooOld = fmt.Errorf("not sent, because it had waited %v for the network", MaxAge)
)

// An Owner is the network, with its lock held.
type Owner interface {
	Now() time.Time
	Send(ircmsg.Message) (engine.RequestID, error)
	BeforeSending(engine.RequestID, func())
	// HoldsSecret reports whether a message may contain a password.
	HoldsSecret(*ircmsg.Message) bool
	// ReportUndelivered tells the user of a message that may be lost.
	ReportUndelivered(m *ircmsg.Message, typed time.Time, err error)
	After(time.Duration, func(Owner))
}

// A Store saves an outbox's changes without waiting.
type Store interface {
	QueueOutgoing(storage.Outgoing)
	QueueOutgoingRemoval(storage.Outgoing)
}

// An Outbox holds one network's unsent messages.
type Outbox struct {
	store   Store
	waiting []*storage.Outgoing
	// sending holds those of waiting that the engine now has.
	sending map[engine.RequestID]*storage.Outgoing
	// tracked holds the copies of messages that went straight to the engine.
	tracked    map[engine.RequestID]*storage.Outgoing
	lastNumber uint64
}

// New returns an outbox with what the store held of a network.
func New(store Store, waiting []*storage.Outgoing) Outbox {
	return Outbox{store: store, waiting: waiting}
}

// A Snapshot gives the numbers of the stored messages that the engine has, by request. It is part of a released format.
type Snapshot struct {
	// Tracked holds those that went straight to the engine, and Sending those that had waited for a connection.
	Tracked, Sending map[engine.RequestID]uint64
}

// Snapshot is for the outbox that will have the same engine's requests, in another process.
func (b *Outbox) Snapshot() Snapshot {
	numbers := func(byID map[engine.RequestID]*storage.Outgoing) map[engine.RequestID]uint64 {
		numbers := map[engine.RequestID]uint64{}
		for id, o := range byID {
			numbers[id] = o.Number
		}
		return numbers
	}
	return Snapshot{numbers(b.tracked), numbers(b.sending)}
}

// Resume takes over what the last process left. A message that may have gone is reported,
// not sent again, unless the snapshot shows that the engine still has it.
func (b *Outbox) Resume(owner Owner, s Snapshot) {
	unclaimed := map[uint64]*storage.Outgoing{}
	for _, o := range b.waiting {
		b.lastNumber, unclaimed[o.Number] = max(b.lastNumber, o.Number), o
	}
	claim := func(numbers map[engine.RequestID]uint64) (byID map[engine.RequestID]*storage.Outgoing) {
		for id, number := range numbers {
			if o := unclaimed[number]; o != nil {
				if byID == nil {
					byID = map[engine.RequestID]*storage.Outgoing{}
				}
				byID[id], o.MaybeSent = o, false
				delete(unclaimed, number)
				b.markBeforeSending(owner, id, *o)
			}
		}
		return byID
	}
	b.tracked = claim(s.Tracked)
	b.waiting = slices.DeleteFunc(b.waiting, func(o *storage.Outgoing) bool { return unclaimed[o.Number] == nil })
	b.sending = claim(s.Sending)
	for _, o := range b.sending {
		o.MaybeSent = true
	}
	for _, o := range slices.Clone(b.waiting) {
		switch {
		case unclaimed[o.Number] == nil:
		case o.MaybeSent:
			b.remove(owner, o, engine.ErrUnconfirmed)
		default:
			b.expireLater(owner, o)
		}
	}
}

// Add stores a message that a device has typed while the network is down.
func (b *Outbox) Add(owner Owner, device string, m *ircmsg.Message) error {
	o, err := b.newOutgoing(owner, device, m)
	if err != nil {
		return err
	}
	if len(b.waiting) >= MaxMessages {
		return ErrFull
	}
	b.store.QueueOutgoing(*o)
	b.hold(owner, o)
	return nil
}

// Track stores a copy of a message that the engine has queued as request id, so
// that it survives a kill or a lost connection. One that may contain a password is not stored.
func (b *Outbox) Track(owner Owner, id engine.RequestID, device string, m *ircmsg.Message) {
	o, err := b.newOutgoing(owner, device, m)
	if err != nil {
		return
	}
	if b.tracked == nil {
		b.tracked = map[engine.RequestID]*storage.Outgoing{}
	}
	b.tracked[id] = o
	b.store.QueueOutgoing(*o)
	b.markBeforeSending(owner, id, *o)
}

// markBeforeSending has o stored as maybe sent, at the last moment before it is.
func (b *Outbox) markBeforeSending(owner Owner, id engine.RequestID, o storage.Outgoing) {
	o.MaybeSent = true
	owner.BeforeSending(id, func() { b.store.QueueOutgoing(o) })
}

func (b *Outbox) newOutgoing(owner Owner, device string, m *ircmsg.Message) (*storage.Outgoing, error) {
	line, err := wire.Encode(ircmsg.MakeMessage(m.ClientOnlyTags(), "", m.Command, m.Params...))
	if err != nil {
		return nil, err
	}
	if owner.HoldsSecret(m) {
		return nil, ErrSecret
	}
	b.lastNumber = max(b.lastNumber+1, uint64(owner.Now().UnixNano()))
	return &storage.Outgoing{Number: b.lastNumber, Typed: storage.At(owner.Now()), Device: device, Line: strings.TrimSuffix(string(line), "\r\n")}, nil
}

// hold adds a message that is already stored to those that wait for the network.
func (b *Outbox) hold(owner Owner, o *storage.Outgoing) {
	b.waiting = append(b.waiting, o)
	b.expireLater(owner, o)
}

func inTypedOrder(a, b *storage.Outgoing) int {
	return cmp.Or(cmp.Compare(a.Typed, b.Typed), cmp.Compare(a.Number, b.Number))
}

func (b *Outbox) expireLater(owner Owner, o *storage.Outgoing) {
	owner.After(o.Typed.Time().Add(MaxAge).Sub(owner.Now()), func(owner Owner) {
		if !o.MaybeSent && slices.Contains(b.waiting, o) {
			b.remove(owner, o, errTooOld)
		}
	})
}

// SendAll gives the engine the waiting messages, in the order in which they were typed.
func (b *Outbox) SendAll(owner Owner) {
	slices.SortFunc(b.waiting, inTypedOrder)
	for _, o := range slices.Clone(b.waiting) {
		if o.MaybeSent {
			continue
		}
		m, _ := ircmsg.ParseLine(o.Line) // newOutgoing encoded it, so it parses
		id, err := engine.RequestID(0), errTooOld
		if owner.Now().Sub(o.Typed.Time()) < MaxAge {
			id, err = owner.Send(m)
		}
		if err != nil {
			b.remove(owner, o, err)
			continue
		}
		if b.sending == nil {
			b.sending = map[engine.RequestID]*storage.Outgoing{}
		}
		b.sending[id], o.MaybeSent = o, true
		b.markBeforeSending(owner, id, *o)
	}
}

// Finish takes the end of a request. It reports whether that was a tracked
// message that never left, and which now waits for the next connection.
func (b *Outbox) Finish(owner Owner, e engine.Done) (held bool) {
	tracked, sent := b.tracked[e.Request], b.sending[e.Request]
	delete(b.tracked, e.Request)
	delete(b.sending, e.Request)
	switch notSent := errors.Is(e.Err, engine.ErrNotSent); {
	case tracked != nil && notSent:
		b.hold(owner, tracked)
		return true
	case tracked != nil:
		b.store.QueueOutgoingRemoval(*tracked)
	case sent != nil && notSent:
		sent.MaybeSent = false
		b.store.QueueOutgoing(*sent)
		b.expireLater(owner, sent)
	case sent != nil:
		b.remove(owner, sent, e.Err)
	}
	return false
}

// remove takes a message out, and reports it as undelivered if err says that it may be.
func (b *Outbox) remove(owner Owner, o *storage.Outgoing, err error) {
	if err != nil && !errors.Is(err, engine.ErrCancelled) {
		m, _ := ircmsg.ParseLine(o.Line)
		owner.ReportUndelivered(&m, o.Typed.Time(), err)
	}
	b.waiting = slices.DeleteFunc(b.waiting, func(other *storage.Outgoing) bool { return other == o })
	b.store.QueueOutgoingRemoval(*o)
}

// Sender returns the device that typed the message which the outbox sent as request id, if it did.
func (b *Outbox) Sender(id engine.RequestID) (device string, ok bool) {
	if o := b.sending[id]; o != nil {
		return o.Device, true
	}
	return "", false
}

// Len counts the messages that wait here and not in the engine.
func (b *Outbox) Len() int { return len(b.waiting) - len(b.sending) }

// Clear drops those messages, and returns how many they were.
func (b *Outbox) Clear(owner Owner) int {
	count := 0
	for _, o := range slices.Clone(b.waiting) {
		if !o.MaybeSent {
			b.remove(owner, o, nil)
			count++
		}
	}
	return count
}

// List returns the messages that wait for a connection, oldest first. Tracked ones do so unless connected.
func (b *Outbox) List(connected bool) (list []storage.Outgoing) {
	all := slices.Clone(b.waiting)
	if !connected {
		all = slices.AppendSeq(all, maps.Values(b.tracked))
	}
	slices.SortFunc(all, inTypedOrder)
	for _, o := range all {
		list = append(list, *o)
	}
	return list
}

// UndeliveredText quotes a message with the reason why it may be lost, so that the user can send it again.
func UndeliveredText(m *ircmsg.Message, err error) string {
	return fmt.Sprintf("Message to %s: %v: %s", wire.Word(wire.Param(m, 0)), err, wire.Param(m, 1))
}
