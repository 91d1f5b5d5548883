package storage

import "encoding/binary"

// A Notice is something that the user has been told once.
type Notice struct {
	ID        string
	Kind      string
	Time      Millis
	Seq       Seq // of the record that told it
	Dismissed bool
	Text      string
}

// Notices returns the notices of a network, by id.
func (s *Store) Notices(id NetworkID) (map[string]Notice, error) {
	notices := map[string]Notice{}
	return notices, s.scan(id, noticesTable, func(key string, d *decoder) {
		notices[key] = Notice{key, d.string(), Millis(d.int()), Seq(d.uint()), d.uint() != 0, d.string()}
	})
}

// QueueNotice adds or changes a notice.
func (s *Store) QueueNotice(id NetworkID, n Notice) {
	value := binary.AppendVarint(appendStrings(nil, n.Kind), int64(n.Time))
	s.queue(row{id, noticesTable, n.ID}, appendStrings(appendUints(value, uint64(n.Seq), bit(n.Dismissed)), n.Text))
}

// QueueNoticeRemoval deletes a notice.
func (s *Store) QueueNoticeRemoval(id NetworkID, notice string) {
	s.queue(row{id, noticesTable, notice}, nil)
}

// A Fault is the marker that keeps a standing fault quiet.
type Fault struct {
	// Notice is the id of the notice that told of it, or "" after a recovery.
	Notice string
	// Recoveries counts those, so that the same fault afterwards has another id.
	Recoveries uint64
}

// Faults returns the markers of a network, by kind and subject.
func (s *Store) Faults(id NetworkID) (map[string]Fault, error) {
	faults := map[string]Fault{}
	return faults, s.scan(id, faultsTable, func(key string, d *decoder) { faults[key] = Fault{d.string(), d.uint()} })
}

// QueueFault sets a marker.
func (s *Store) QueueFault(id NetworkID, key string, c Fault) {
	s.queue(row{id, faultsTable, key}, appendUints(appendStrings(nil, c.Notice), c.Recoveries))
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
