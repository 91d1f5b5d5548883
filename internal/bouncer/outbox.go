package bouncer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

const (
	// maxOutbox bounds the messages that wait for a network. The next that is typed is
	// refused. The rest of a paste, which the engine has already taken, is not.
	maxOutbox = 500
	// maxOutboxAge is how long a message still makes sense to its readers.
	maxOutboxAge = 30 * time.Minute
)

var (
	errOutboxFull = fmt.Errorf("not sent, because %d messages already wait for the network", maxOutbox)
	errTooOld     = fmt.Errorf("not sent, because it had waited %v for the network", maxOutboxAge)
	errSecret     = errors.New("not sent: the network is down, and what may hold a password is not kept")
)

// An outbox holds what the user has typed, or set, while the network was down.
type outbox struct {
	waiting []*storage.Outgoing
	sending map[engine.RequestID]*storage.Outgoing
	// lastNumber is that of the latest message to be stored.
	lastNumber uint64
	// edits holds the keys of our own profile that wait to be set.
	edits   map[string]string
	editing map[engine.RequestID]metadata.Entry
}

// postpone takes a message for a network that is down.
func (d *device) postpone(r *reply, m *ircmsg.Message) {
	if err := d.network.addOutgoing(d.positionName(), m, d.network.core.Now()); err != nil {
		r.fail(failureCode(err), undeliveredText(m, err))
	} else if !d.toldQueued {
		d.toldQueued = true
		r.note("QUEUED", fmt.Sprintf("%s is not connected. Your messages wait up to %v for it; see /msg %s queue", d.network.name, maxOutboxAge, botNick))
	}
	d.flushStore()
}

// keep stores a message that the engine has queued, so that if we are killed
// the next process finds it in the outbox.
func (d *device) keep(id engine.RequestID, p *pending) {
	n := d.network
	o, err := n.newOutgoing(d.positionName(), &p.command, p.since)
	if err != nil {
		return // it may hold a password, and so stays in memory alone
	}
	p.kept = o
	n.bouncer.store.QueueOutgoing(n.id, *o)
	n.noteHanding(id, *o)
	d.flushStore()
}

// noteHanding has o stored as perhaps sent, at the last moment before it is.
func (n *network) noteHanding(id engine.RequestID, o storage.Outgoing) {
	o.MaybeSent = true
	n.core.BeforeSending(id, func() { n.bouncer.store.QueueOutgoing(n.id, o) })
}

func (d *device) flushStore() {
	if d.chore == nil {
		d.chore = d.bouncer.store.Flush
	}
}

func (n *network) newOutgoing(device string, m *ircmsg.Message, typed time.Time) (*storage.Outgoing, error) {
	line, err := wire.Encode(ircmsg.MakeMessage(m.ClientOnlyTags(), "", m.Command, m.Params...))
	if err != nil {
		return nil, err
	}
	if n.masker.Params(m, true, n.core.State()) != nil {
		return nil, errSecret
	}
	n.lastNumber = max(n.lastNumber+1, uint64(n.core.Now().UnixNano()))
	return &storage.Outgoing{Number: n.lastNumber, Typed: storage.At(typed), Device: device, Line: strings.TrimSuffix(string(line), "\r\n")}, nil
}

func (n *network) addOutgoing(device string, m *ircmsg.Message, typed time.Time) error {
	o, err := n.newOutgoing(device, m, typed)
	if err != nil {
		return err
	}
	if len(n.waiting) >= maxOutbox {
		return errOutboxFull
	}
	n.bouncer.store.QueueOutgoing(n.id, *o)
	n.hold(o)
	return nil
}

// hold has a stored message wait for the network.
func (n *network) hold(o *storage.Outgoing) {
	n.waiting = append(n.waiting, o)
	n.expireLater(o)
}

func inTypedOrder(a, b *storage.Outgoing) int {
	return cmp.Or(cmp.Compare(a.Typed, b.Typed), cmp.Compare(a.Number, b.Number))
}

func (n *network) expireLater(o *storage.Outgoing) {
	n.after(o.Typed.Time().Add(maxOutboxAge).Sub(n.core.Now()), func() {
		if !o.MaybeSent && slices.Contains(n.waiting, o) {
			n.endOutgoing(o, errTooOld)
		}
	})
}

// reviewOutbox takes over what the last process left. A message that may have gone is not sent again.
func (n *network) reviewOutbox() {
	for _, o := range slices.Clone(n.waiting) {
		n.lastNumber = max(n.lastNumber, o.Number)
		if o.MaybeSent {
			n.endOutgoing(o, engine.ErrUnconfirmed)
		} else {
			n.expireLater(o)
		}
	}
}

func (n *network) sendOutbox() {
	for _, d := range n.devices {
		d.toldQueued = false
	}
	slices.SortFunc(n.waiting, inTypedOrder)
	for _, o := range slices.Clone(n.waiting) {
		if o.MaybeSent {
			continue
		}
		m, _ := ircmsg.ParseLine(o.Line) // we made it
		id, err := engine.RequestID(0), errTooOld
		if n.core.Now().Sub(o.Typed.Time()) < maxOutboxAge {
			id, err = n.core.Send(m)
		}
		if err != nil {
			n.endOutgoing(o, err)
			continue
		}
		if n.sending == nil {
			n.sending = map[engine.RequestID]*storage.Outgoing{}
		}
		n.sending[id], o.MaybeSent = o, true
		n.noteHanding(id, *o)
	}
	n.sendEdits()
}

func (n *network) finishOutgoing(e engine.Done) {
	n.finishEdit(e)
	o := n.sending[e.Request]
	delete(n.sending, e.Request)
	switch {
	case o == nil:
	case errors.Is(e.Err, engine.ErrNotSent):
		o.MaybeSent = false
		n.bouncer.store.QueueOutgoing(n.id, *o)
		n.expireLater(o)
	default:
		n.endOutgoing(o, e.Err)
	}
}

func (n *network) endOutgoing(o *storage.Outgoing, err error) {
	if err != nil && !errors.Is(err, engine.ErrCancelled) {
		m, _ := ircmsg.ParseLine(o.Line)
		n.reportUndelivered(&m, o.Typed.Time(), err)
	}
	n.waiting = slices.DeleteFunc(n.waiting, func(other *storage.Outgoing) bool { return other == o })
	n.bouncer.store.QueueOutgoingRemoval(n.id, *o)
}

func undeliveredText(m *ircmsg.Message, err error) string {
	return fmt.Sprintf("Message to %s: %v: %s", wire.Word(wire.Param(m, 0)), err, wire.Param(m, 1))
}

// reportUndelivered quotes a message that may be lost to all devices, present and future.
func (n *network) reportUndelivered(m *ircmsg.Message, typed time.Time, err error) {
	safe := *m
	if params := n.masker.Params(m, true, n.core.State()); params != nil {
		safe.Params = params
	}
	head, _ := n.history.Head() // two equal lines are two messages
	text := undeliveredText(&safe, err)
	n.post(n.noticeID(undeliveredNotice, typed.UnixNano(), head), undeliveredNotice, text, text)
}

// queued counts the user's commands that wait, in the engine or the outbox.
func (n *network) queued() int { return n.core.Queued() + len(n.waiting) - len(n.sending) }

// clearQueue drops them, and returns how many they were.
func (n *network) clearQueue() int {
	count := n.core.CancelQueued()
	for _, o := range slices.Clone(n.waiting) {
		if !o.MaybeSent {
			n.endOutgoing(o, nil)
			count++
		}
	}
	return count
}

// Queue returns the messages that wait for a network to connect, and how many commands wait in all.
func (b *Bouncer) Queue(user, name string) (waiting []storage.Outgoing, total int, err error) {
	err = b.inNetwork(user, name, func(n *network) error {
		all := slices.Clone(n.waiting)
		for _, askers := range n.pending {
			if kept := askers[0].kept; kept != nil && !n.core.Ready() {
				all = append(all, kept)
			}
		}
		slices.SortFunc(all, inTypedOrder)
		for _, o := range all {
			waiting = append(waiting, *o)
		}
		total = n.queued()
		return nil
	})
	return waiting, total, err
}

// ClearQueue drops all that waits to be sent to a network, and returns how many commands that was.
func (b *Bouncer) ClearQueue(user, name string) (dropped int, err error) {
	err = b.inNetwork(user, name, func(n *network) error {
		dropped = n.clearQueue()
		return nil
	})
	return dropped, err
}
