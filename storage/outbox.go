package storage

import "encoding/binary"

// An Outgoing is a message that waits in the outbox until its network is connected.
type Outgoing struct {
	// Number orders the messages of a network.
	Number uint64
	Typed  Millis
	Device string
	// Line has the message with its client tags.
	Line string
	// MaybeSent is set once the message may have reached the server.
	MaybeSent bool
}

func (o Outgoing) row(id NetworkID) row {
	return row{id, outboxTable, string(binary.BigEndian.AppendUint64(nil, o.Number))}
}

// Outbox returns the waiting messages of a network, in order.
func (ts Tables) Outbox() (outbox []*Outgoing, err error) {
	err = ts.scan(outboxTable, func(_ string, d *decoder) {
		if o := (Outgoing{d.uint(), Millis(d.int()), d.string(), d.string(), d.uint() != 0}); d.err == nil {
			outbox = append(outbox, &o)
		}
	})
	return outbox, err
}

// QueueOutgoing adds or changes a waiting message.
func (ts Tables) QueueOutgoing(o Outgoing) {
	value := binary.AppendVarint(appendUints(nil, o.Number), int64(o.Typed))
	ts.store.backlog.queue(o.row(ts.network), appendUints(appendStrings(value, o.Device, o.Line), bit(o.MaybeSent)))
}

// QueueOutgoingRemoval deletes a waiting message.
func (ts Tables) QueueOutgoingRemoval(o Outgoing) { ts.store.backlog.queue(o.row(ts.network), nil) }

// ProfileEdits returns the keys of our own profile that wait to be set. An empty value deletes its key.
func (ts Tables) ProfileEdits() (map[string]string, error) {
	edits := map[string]string{}
	return edits, ts.scan(editsTable, func(key string, d *decoder) {
		if value := d.string(); d.err == nil { // an empty one would delete the key
			edits[key] = value
		}
	})
}

// QueueProfileEdit adds an edit.
func (ts Tables) QueueProfileEdit(key, value string) {
	ts.store.backlog.queue(row{ts.network, editsTable, key}, appendStrings(nil, value))
}

// QueueProfileEditRemoval deletes an edit.
func (ts Tables) QueueProfileEditRemoval(key string) {
	ts.store.backlog.queue(row{ts.network, editsTable, key}, nil)
}
