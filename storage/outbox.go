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
func (s *Store) Outbox(id NetworkID) (outbox []*Outgoing, err error) {
	err = s.scan(id, outboxTable, func(_ string, d *decoder) {
		if o := (Outgoing{d.uint(), Millis(d.int()), d.string(), d.string(), d.uint() != 0}); d.err == nil {
			outbox = append(outbox, &o)
		}
	})
	return outbox, err
}

// QueueOutgoing adds or changes a waiting message.
func (s *Store) QueueOutgoing(id NetworkID, o Outgoing) {
	value := binary.AppendVarint(appendUints(nil, o.Number), int64(o.Typed))
	s.backlog.queue(o.row(id), appendUints(appendStrings(value, o.Device, o.Line), bit(o.MaybeSent)))
}

// QueueOutgoingRemoval deletes a waiting message.
func (s *Store) QueueOutgoingRemoval(id NetworkID, o Outgoing) { s.backlog.queue(o.row(id), nil) }

// ProfileEdits returns the keys of our own profile that wait to be set. An empty value deletes its key.
func (s *Store) ProfileEdits(id NetworkID) (map[string]string, error) {
	edits := map[string]string{}
	return edits, s.scan(id, editsTable, func(key string, d *decoder) {
		if value := d.string(); d.err == nil { // an empty one would delete the key
			edits[key] = value
		}
	})
}

// QueueProfileEdit adds an edit.
func (s *Store) QueueProfileEdit(id NetworkID, key, value string) {
	s.backlog.queue(row{id, editsTable, key}, appendStrings(nil, value))
}

// QueueProfileEditRemoval deletes an edit.
func (s *Store) QueueProfileEditRemoval(id NetworkID, key string) {
	s.backlog.queue(row{id, editsTable, key}, nil)
}
