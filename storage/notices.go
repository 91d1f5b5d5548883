package storage

import "encoding/binary"

// A Notice is something that the user has been told once.
type Notice struct {
	ID        string
	Kind      string
	Time      Millis
	Seq       Seq // of its record in history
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
	s.backlog.queue(row{id, noticesTable, n.ID}, appendStrings(appendUints(value, uint64(n.Seq), bit(n.Dismissed)), n.Text))
}

// QueueNoticeRemoval deletes a notice.
func (s *Store) QueueNoticeRemoval(id NetworkID, notice string) {
	s.backlog.queue(row{id, noticesTable, notice}, nil)
}

// A Fault records that the user has been told of an ongoing problem, so that they are told only once.
type Fault struct {
	// Notice is the id of the notice that reported the problem, or "" after a recovery.
	Notice string
	// Recoveries counts the recoveries, so that the same problem gets a new notice id when it returns.
	Recoveries uint64
}

// Faults returns the faults of a network, by kind and subject.
func (s *Store) Faults(id NetworkID) (map[string]Fault, error) {
	faults := map[string]Fault{}
	return faults, s.scan(id, faultsTable, func(key string, d *decoder) { faults[key] = Fault{d.string(), d.uint()} })
}

// QueueFault adds or changes a fault.
func (s *Store) QueueFault(id NetworkID, key string, c Fault) {
	s.backlog.queue(row{id, faultsTable, key}, appendUints(appendStrings(nil, c.Notice), c.Recoveries))
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
