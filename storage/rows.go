package storage

import (
	"cmp"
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
	pushesTable      table = "pushes"
	buffersTable     table = "buffers"
	blocksTable      table = "blocks"
	partialTable     table = "partial"
	fullTable        table = "full"
	arrivalsTable    table = "arrivals"
)

// Tables is what a network stores beside its settings and its history, such as its channels and positions.
// A Queue method does not wait for the disk, and a read includes what is queued.
type Tables struct {
	store   *Store
	network NetworkID
}

// Tables returns those of a network.
func (s *Store) Tables(id NetworkID) Tables { return Tables{s, id} }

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

// scan reads every row of a table in key order, queued writes included. Damage is reported, and is
// not an error, so that the network still starts. A row that is cut short yields zero values for what it lacks.
func (ts Tables) scan(t table, read func(key string, value *decoder)) error {
	rows := ts.store.backlog.queuedRows(ts.network, t) // read before bbolt, because a checkpoint moves rows from the queue to there
	if err := ts.store.db.view(func(tx *bolt.Tx) error {
		ts.store.eachRow(tx, ts.network, t, func(key, value []byte) {
			if _, queued := rows[string(key)]; !queued {
				rows[string(key)] = value
			}
		})
		return nil
	}); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		if d := (decoder{rest: rows[key]}); d.rest != nil {
			if read(key, &d); d.err != nil {
				ts.store.reportUnreadable(ts.network, t)
			}
		}
	}
	return nil
}

// eachRow calls visit with a copy of each committed row that can be read, and reports any others.
func (s *Store) eachRow(tx *bolt.Tx, id NetworkID, t table, visit func(key, value []byte)) {
	var bucket *bolt.Bucket
	if err := catchFaults(func() error { bucket = tableOf(tx, id, t); return nil }); err != nil || !eachReadable(bucket, visit) {
		s.reportUnreadable(id, t)
	}
}
