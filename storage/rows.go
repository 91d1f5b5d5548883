package storage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// A table is a bucket within a network's, made when it is first written.
type table string

const (
	channelsTable    table = "channels"
	profilesTable    table = "profiles"
	policiesTable    table = "policies"
	positionsTable   table = "positions"
	unseenPartsTable table = "parts"
	markersTable     table = "markers"
	gapsTable        table = "gaps"
	noticesTable     table = "notices"
	faultsTable      table = "conditions"
	outboxTable      table = "outbox"
	editsTable       table = "edits"
	preferencesTable table = "preferences"
	buffersTable     table = "buffers"
	blocksTable      table = "blocks"
	partialTable     table = "partial"
	fullTable        table = "full"
	arrivalsTable    table = "arrivals"
)

// A row is the address of a queued write.
type row struct {
	network NetworkID
	table   table
	key     string
}

func (r row) compare(other row) int {
	return cmp.Or(cmp.Compare(r.network, other.network), cmp.Compare(r.table, other.table), cmp.Compare(r.key, other.key))
}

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

// tableOf returns nil if the table has never been written, or its network is removed.
func tableOf(tx *bolt.Tx, id NetworkID, t table) *bolt.Bucket {
	if network := networkBucket(tx, id); network != nil {
		return network.Bucket([]byte(t))
	}
	return nil
}

// scan reads every row of a table in key order, queued writes included.
func (s *Store) scan(id NetworkID, t table, read func(key string, value *decoder)) error {
	rows := s.backlog.queuedRows(id, t) // read before bbolt, because a checkpoint moves rows from the queue to there
	return s.db.view(func(tx *bolt.Tx) error {
		if bucket := tableOf(tx, id, t); bucket != nil {
			cursor := bucket.Cursor()
			for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
				if _, queued := rows[string(key)]; !queued {
					rows[string(key)] = value
				}
			}
		}
		for _, key := range slices.Sorted(maps.Keys(rows)) {
			d := decoder{rest: rows[key]}
			if d.rest == nil {
				continue
			}
			read(key, &d)
			if d.err != nil {
				return fmt.Errorf("%s of network %d: %w", t, id, d.err)
			}
		}
		return nil
	})
}
