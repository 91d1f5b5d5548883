package storage

import bolt "go.etcd.io/bbolt"

// DiskSize returns the bytes that a network takes in the database, nearly all of which are its
// history. It leaves out what no checkpoint has committed yet. It reads the start of each of the network's pages.
func (l *Log) DiskSize() (size int64, err error) {
	err = l.store.db.view(func(tx *bolt.Tx) error {
		if b := networkBucket(tx, l.id); b != nil {
			stats := b.Stats()
			size = int64(stats.BranchAlloc + stats.LeafAlloc)
		}
		return nil
	})
	return size, err
}
