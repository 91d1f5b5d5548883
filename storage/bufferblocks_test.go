package storage

import (
	"strconv"
	"testing"

	bolt "go.etcd.io/bbolt"
)

// A checkpoint removes blocks and then looks for what is redacted, in one transaction.
func TestRecordIsFoundBeyondPagesThatWereJustEmptied(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	defer s.Close()
	l := must(s.Log(id))
	l.Append(chat(0, "first", "text"), "#go")
	ok(t, s.writer.checkpoint())
	change := func(f func(*bufferBlocks)) {
		ok(t, s.db.bolt.Update(func(tx *bolt.Tx) error { f(must(openBlocks(tx, l.Buffer("#go")))); return nil }))
	}
	const blocks = 200
	change(func(sh *bufferBlocks) {
		for i := range blocks {
			ok(t, sh.put([]Record{{Time: Millis(1 + i), Seq: Seq(2 + i), Kind: Chat, ID: strconv.Itoa(i)}}))
		}
	})
	change(func(sh *bufferBlocks) {
		for i := range blocks - 1 {
			ok(t, sh.blocks.Delete(sh.key(SortKey{Millis(1 + i), Seq(2 + i)})))
		}
		search := newIDSearch([]string{"first", "none"}, func(*Record) {})
		ok(t, sh.findIDs(search, allKeys))
		if _, missing := search.missing["none"]; !missing || len(search.missing) != 1 {
			t.Errorf("did not find %v", search.missing)
		}
	})
}
