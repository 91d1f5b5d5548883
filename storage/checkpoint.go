package storage

import (
	"cmp"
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
	for last := false; !last; {
		end := min(c.committed+buffersPerCommit, len(c.tails))
		last = end == len(c.tails)
		if err := db.Update(func(tx *bolt.Tx) error {
			if err := writeTails(tx, c.tails[c.committed:end]); err != nil || !last {
				return err
			}
			return c.writeRows(tx)
		}); err != nil {
			return err
		}
		c.committed = end
	}
	return nil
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

func (c *checkpoint) writeRows(tx *bolt.Tx) error {
	for _, r := range slices.SortedFunc(maps.Keys(c.rows), row.compare) {
		if network := networkBucket(tx, r.network); network != nil {
			if err := put(network, r.table, r.key, c.rows[r]); err != nil {
				return err
			}
		}
	}
	return tx.Bucket(metaBucket).Put(checkpointKey, appendUints(nil, c.generation))
}
