package storage

import (
	"slices"
	"testing"

	bolt "go.etcd.io/bbolt"
)

// blobUse counts a network's references to blobs, its blobs, and the buckets of the full ones.
func blobUse(t *testing.T, l *Log) (references, blocks, buckets int) {
	t.Helper()
	ok(t, l.store.db.view(func(tx *bolt.Tx) error {
		full := tableOf(tx, l.id, fullTable).Stats()
		buckets = full.BucketN - 1
		blocks = full.KeyN - buckets + tableOf(tx, l.id, partialTable).Stats().KeyN
		return tableOf(tx, l.id, blocksTable).ForEach(func(_, value []byte) error {
			if _, is := parseBlobRef(value); is {
				references++
			}
			return nil
		})
	}))
	return references, blocks, buckets
}

func TestBlobStoreKeepsNothingThatIsDeleted(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	defer s.Close()
	l, records := must(s.Log(id)), chatter()
	for some := range slices.Chunk(records, 300) {
		for i := range some {
			l.Append(&some[i], "#go")
		}
		ok(t, s.writer.checkpoint())
	}
	l.Append(chat(records[900].Time, "late", "splits a full block"), "#go")
	l.Append(&Record{Time: 1, Kind: Redaction, Line: ":op REDACT #go " + records[2000].ID}, "#go")
	ok(t, s.writer.checkpoint())
	for _, from := range []int{0, 1500, 4990} {
		must(l.Trim(Retention{All: records[from].Time}))
		references, blocks, buckets := blobUse(t, l)
		if references != blocks || buckets > blocks || references < (len(records)-from)/blockRecords {
			t.Errorf("from %d on: %d references to %d blocks in %d buckets", from, references, blocks, buckets)
		}
	}
	if got := everything(t, l, "#go"); !slices.Equal(got, records[4990:]) {
		t.Errorf("%d records remain", len(got))
	}
}
