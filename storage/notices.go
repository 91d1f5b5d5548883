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
func (ts Tables) Notices() (map[string]Notice, error) {
	notices := map[string]Notice{}
	return notices, ts.scan(noticesTable, func(key string, d *decoder) {
		notices[key] = Notice{key, d.string(), Millis(d.int()), Seq(d.uint()), d.uint() != 0, d.string()}
	})
}

// QueueNotice adds or changes a notice.
func (ts Tables) QueueNotice(n Notice) {
	value := binary.AppendVarint(appendStrings(nil, n.Kind), int64(n.Time))
	ts.store.backlog.queue(row{ts.network, noticesTable, n.ID}, appendStrings(appendUints(value, uint64(n.Seq), bit(n.Dismissed)), n.Text))
}

// QueueNoticeRemoval deletes a notice.
func (ts Tables) QueueNoticeRemoval(notice string) {
	ts.store.backlog.queue(row{ts.network, noticesTable, notice}, nil)
}

// A Fault records that the user has been told of an ongoing problem, so that they are told only once.
type Fault struct {
	// Notice is the id of the notice that reported the problem, or "" after a recovery.
	Notice string
	// Recoveries counts the recoveries, so that the same problem gets a new notice id when it returns.
	Recoveries uint64
}

// Faults returns the faults of a network, by kind and subject.
func (ts Tables) Faults() (map[string]Fault, error) {
	faults := map[string]Fault{}
	return faults, ts.scan(faultsTable, func(key string, d *decoder) { faults[key] = Fault{d.string(), d.uint()} })
}

// QueueFault adds or changes a fault.
func (ts Tables) QueueFault(key string, c Fault) {
	ts.store.backlog.queue(row{ts.network, faultsTable, key}, appendUints(appendStrings(nil, c.Notice), c.Recoveries))
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
