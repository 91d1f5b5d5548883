package storage

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// buffersPerCommit is how many buffers one commit takes, since it holds all their pages in memory.
const buffersPerCommit = 500

// A checkpoint is a snapshot of the backlog that is being committed to bbolt.
type checkpoint struct {
	generation uint64
	size       int
	shares     map[NetworkID]int
	rows       map[row][]byte
	tails      []bufferTail
	// committed counts the tails that are in bbolt.
	committed int
	// held is what commit has taken out of rows and tails, because it belongs on a damaged page.
	held heldWrites
}

// heldWrites stay in memory and in the journal, and each checkpoint tries them again.
type heldWrites struct {
	rows  map[row][]byte
	tails []bufferTail
}

// networks returns the networks that have any, in no order.
func (h *heldWrites) networks() map[NetworkID]bool {
	ids := map[NetworkID]bool{}
	for r := range h.rows {
		ids[r.network] = true
	}
	for _, t := range h.tails {
		ids[t.buffer.log.id] = true
	}
	return ids
}

func (h *heldWrites) size() (size int) {
	for _, t := range h.tails {
		for i := range t.records {
			size += t.records[i].Size()
		}
	}
	return size
}

// A bufferTail is one buffer's part of a checkpoint.
type bufferTail struct {
	buffer  *Buffer
	summary summary
	records []Record
}

// commit writes c in several transactions. The journal is kept until the last has succeeded.
// After a crash in between, recovery skips the records that the earlier ones hold.
func (c *checkpoint) commit(db *bolt.DB) error {
	// Unsorted inserts into one leaf are quadratic.
	slices.SortFunc(c.tails, func(a, b bufferTail) int {
		return cmp.Or(cmp.Compare(a.buffer.log.id, b.buffer.log.id), cmp.Compare(a.buffer.id, b.buffer.id))
	})
	err := c.commitTogether(db)
	if errors.Is(err, ErrCorrupt) {
		return c.commitApart(db)
	}
	return err
}

func commitTo(db *bolt.DB, write func(*bolt.Tx) error) error {
	return guard(func() error { return db.Update(write) })
}

func (c *checkpoint) commitTogether(db *bolt.DB) error {
	for last := false; !last; {
		end := min(c.committed+buffersPerCommit, len(c.tails))
		last = end == len(c.tails)
		if err := commitTo(db, func(tx *bolt.Tx) error {
			if err := writeTails(tx, c.tails[c.committed:end]); err != nil || !last {
				return err
			}
			if err := c.writeRows(tx, c.sortedRows()); err != nil {
				return err
			}
			return c.writeGeneration(tx)
		}); err != nil {
			return err
		}
		c.committed = end
	}
	return nil
}

// commitApart commits all that it can of what is left, and holds back the writes that meet a damaged page.
func (c *checkpoint) commitApart(db *bolt.DB) error {
	if err := commitTo(db, func(*bolt.Tx) error { return nil }); err != nil {
		return err // the damage is no one network's
	}
	heldTails, err := bisect(db, c.tails[c.committed:], writeTails)
	if err != nil {
		return err
	}
	heldRows, err := bisect(db, c.sortedRows(), c.writeRows)
	if err != nil {
		return err
	}
	c.held = heldWrites{map[row][]byte{}, heldTails}
	for _, r := range heldRows {
		c.held.rows[r] = c.rows[r]
	}
	c.tails = slices.DeleteFunc(c.tails, func(t bufferTail) bool {
		return slices.ContainsFunc(heldTails, func(held bufferTail) bool { return held.buffer == t.buffer })
	})
	c.committed = len(c.tails)
	if len(heldTails)+len(heldRows) > 0 {
		return nil
	}
	return commitTo(db, c.writeGeneration)
}

// bisect commits items in as few transactions as it can, and returns those that meet damage.
func bisect[T any](db *bolt.DB, items []T, write func(*bolt.Tx, []T) error) (failed []T, err error) {
	if len(items) == 0 {
		return nil, nil
	}
	if err = commitTo(db, func(tx *bolt.Tx) error { return write(tx, items) }); !errors.Is(err, ErrCorrupt) {
		return nil, err
	}
	if len(items) == 1 {
		return slices.Clone(items), nil
	}
	first, err := bisect(db, items[:len(items)/2], write)
	if err != nil {
		return nil, err
	}
	second, err := bisect(db, items[len(items)/2:], write)
	return append(first, second...), err
}

func writeTails(tx *bolt.Tx, tails []bufferTail) error {
	for _, t := range tails {
		s, err := openBlocks(tx, t.buffer)
		if s != nil {
			err = s.addTail(t.records, t.summary)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *checkpoint) sortedRows() []row { return slices.SortedFunc(maps.Keys(c.rows), row.compare) }

func (c *checkpoint) writeRows(tx *bolt.Tx, rows []row) error {
	for _, r := range rows {
		if network := networkBucket(tx, r.network); network != nil {
			if err := put(network, r.table, r.key, c.rows[r]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *checkpoint) writeGeneration(tx *bolt.Tx) error {
	return tx.Bucket(metaBucket).Put(checkpointKey, appendUints(nil, c.generation))
}
