package storage

import (
	"fmt"
	"maps"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// A table is a bucket within a network's, made when it is first written.
type table string

const (
	channelsTable table = "channels"
	profilesTable table = "profiles"
	policiesTable table = "policies"
)

// put writes one row, or deletes it if value is nil.
func put(network *bolt.Bucket, t table, key string, value []byte) error {
	bucket, err := network.CreateBucketIfNotExists([]byte(t))
	if err != nil {
		return err
	}
	if value == nil {
		return bucket.Delete([]byte(key))
	}
	return bucket.Put([]byte(key), value)
}

// scan reads every row of a table in key order, queued writes included.
func (s *Store) scan(id NetworkID, t table, read func(key string, value *decoder)) error {
	s.queue.flushing.Lock()
	defer s.queue.flushing.Unlock()
	rows := map[string][]byte{}
	return s.db.View(func(tx *bolt.Tx) error {
		if network := networkBucket(tx, id); network != nil && network.Bucket([]byte(t)) != nil {
			cursor := network.Bucket([]byte(t)).Cursor()
			for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
				rows[string(key)] = value
			}
		}
		s.queue.overlay(id, t, rows)
		for _, key := range slices.Sorted(maps.Keys(rows)) {
			d := decoder{rest: rows[key]}
			if read(key, &d); d.err != nil {
				return fmt.Errorf("%s of network %d: %w", t, id, d.err)
			}
		}
		return nil
	})
}
