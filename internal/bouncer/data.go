package bouncer

import (
	"io"

	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

// A History is the log of one of a user's networks.
type History struct {
	Network storage.Network
	*storage.Log
}

// Histories returns the history of a user's named network, or of all their networks if name is empty.
func (b *Bouncer) Histories(user, name string) ([]History, error) {
	networks, err := b.store.Networks(user)
	if name != "" {
		networks = make([]storage.Network, 1)
		networks[0], err = b.Settings(user, name)
	}
	if err != nil {
		return nil, err
	}
	histories := make([]History, len(networks))
	for i, n := range networks {
		histories[i].Network = n
		if histories[i].Log, err = b.store.Log(n.ID); err != nil {
			return nil, err
		}
	}
	return histories, nil
}

// Select returns the named buffer if there is one, or all if name is empty, the most recent first.
func (h History) Select(name string) []*storage.Buffer { return network.BuffersToSearch(h.Log, name) }

// Import adds those of records that a buffer does not hold, and returns how many that was.
//
// It writes to the log itself, and not through the network's commit: an imported
// record is never published, and a file of millions must not hold the network's lock.
func (b *Bouncer) Import(h History, buffer string, records []storage.Record) (int, error) {
	// Two imports of one file at once would each take its records for new.
	b.admin.Lock()
	defer b.admin.Unlock()
	records, err := h.Dedupe(buffer, records)
	if err == nil && len(records) > 0 {
		if err := b.Limits.CheckHistory(h.Network.User); err != nil {
			return 0, err
		}
	}
	for i := range records {
		records[i].Imported = true
		h.Append(&records[i], buffer)
	}
	b.store.FlushAndThrottle()
	if fault := b.disk.fault(); fault != nil {
		err = fault
	}
	return len(records), err
}

// Backup writes a copy of all data.
func (b *Bouncer) Backup(w io.Writer) error { return b.store.Backup(w) }

// Check reads all data, and reports what is damaged.
func (b *Bouncer) Check() (storage.Report, error) { return b.store.Check() }

// Compact applies retention and gives the database's free space back. It returns its size before and after.
func (b *Bouncer) Compact() (before, after int64, err error) {
	if err := b.trimAll(); err != nil {
		return 0, 0, err
	}
	return b.store.Compact()
}
