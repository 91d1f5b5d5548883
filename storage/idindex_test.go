package storage

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"example.com/sluice/internal/testkit/seeded"
)

func numberedIDs(prefix string, n int) (ids []string) {
	for i := range n {
		ids = append(ids, fmt.Sprint(prefix, i))
	}
	return ids
}

// withBlocks returns a buffer of full blocks, whose ids are "id0" onwards, one a millisecond.
func withBlocks(t *testing.T, blocks int) (*Store, *Buffer) {
	t.Helper()
	s, id := withNetwork(t, t.TempDir())
	t.Cleanup(func() { ok(t, s.Close()) })
	l := must(s.Log(id))
	for i, id := range numberedIDs("id", blocks*blockRecords) {
		l.Append(chat(Millis(i), id, "text"), "#go")
	}
	ok(t, s.writer.checkpoint())
	return s, l.Buffer("#go")
}

// blocksSearched returns how many blocks a search for an id looks at.
func blocksSearched(t *testing.T, b *Buffer, id string) (n int) {
	t.Helper()
	search := newIDSearch([]string{id}, func(*Record) {})
	search.skip = func(*header) bool { n++; return false }
	ok(t, b.view(func(v *view) error { return v.findIDs(search, allKeys) }))
	return n
}

func TestABufferIsIndexedOnlyWhileItIsSearchedOften(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const blocks = 40
		s, b := withBlocks(t, blocks)
		if n := blocksSearched(t, b, "unknown"); n < blocks || s.indexes.ranges.Load() != 0 {
			t.Errorf("a first search looked at %d blocks, and made %d ranges", n, s.indexes.ranges.Load())
		}
		for range indexCost / walkCost {
			blocksSearched(t, b, "unknown")
		}
		b.log.Append(chat(1000, "late", "text"), "#go")
		ok(t, s.writer.checkpoint())
		for id, want := range map[string]int{"unknown": 0, "id0": 1, "id5000": 1, "late": 1} {
			if n := blocksSearched(t, b, id); n < want || n > want+1 { // hashes may collide
				t.Errorf("a search for %s looked at %d blocks, want %d", id, n, want)
			}
		}
		time.Sleep(indexLife + time.Second)
		if ranges := s.indexes.ranges.Load(); ranges != 0 {
			t.Errorf("%d ranges are kept", ranges)
		}
	})
}

func TestIDsBeyondTheBoundOfTheIndexesAreStillFound(t *testing.T) {
	const blocks = 20
	s, b := withBlocks(t, blocks)
	s.indexes.ranges.Add(maxTotalRanges - spareRanges - 3)
	for round := range 3 {
		ids := slices.Concat(numberedIDs("id", blocks*blockRecords), numberedIDs("new0-", 100*min(round, 1)))
		if found := must(b.LocateAll(ids)); len(found) != len(ids) || s.indexes.ranges.Load() != int64(maxTotalRanges-spareRanges+round) {
			t.Fatalf("found %d of %d, with %d ranges", len(found), len(ids), s.indexes.ranges.Load())
		}
		for _, id := range numberedIDs(fmt.Sprint("new", round, "-"), 100) {
			b.log.Append(chat(1<<20, id, "text"), "#go")
		}
		ok(t, s.writer.checkpoint())
	}
	s.indexes.ranges.Add(spareRanges)
	b.log.Append(chat(1<<20, "last", "text"), "#go")
	ok(t, s.writer.checkpoint())
	if _, found, err := b.Locate("last"); !found || err != nil {
		t.Errorf("with no room for new records: found %v, %v", found, err)
	}
}

func TestAnIndexThatMissedACheckpointIsNotUsed(t *testing.T) {
	s, b := withBlocks(t, 1)
	before := b.Last()
	b.log.Append(chat(5, "late", "text"), "#go")
	ok(t, s.writer.checkpoint())
	s.indexes.create(b, before).extend(allKeys, nil, before) // as by a reader whose transaction began earlier
	if _, found, err := b.Locate("late"); !found || err != nil {
		t.Errorf("found %v, %v", found, err)
	}
}

func TestIDsAreFoundWhileCheckpointsRun(t *testing.T) {
	s, b := withBlocks(t, 20)
	var searches sync.WaitGroup
	defer searches.Wait()
	ids := numberedIDs("id", indexCost)
	for round := range 20 {
		ids = append(ids, fmt.Sprint("late", round))
		b.log.Append(chat(Millis(round*250), ids[len(ids)-1], "text"), "#go")
		wanted := ids
		searches.Go(func() {
			if found, err := b.LocateAll(wanted); len(found) != len(wanted) || err != nil {
				t.Errorf("found %d of %d, %v", len(found), len(wanted), err)
			}
		})
		ok(t, s.writer.checkpoint())
	}
}

func TestIndexedSearchesAgreeWithAModel(t *testing.T) {
	seeded.Check(t, 25, func(rt *rapid.T) {
		s, id := withNetwork(t, t.TempDir())
		defer s.Close()
		l, model := must(s.Log(id)), map[string]SortKey{}
		var ids []string
		add := func(at Millis, n, perMilli int) {
			for i := range n {
				r := chat(at+Millis(i/perMilli), fmt.Sprint("id", len(ids)), "text")
				r.Imported = n == 3
				l.Append(r, "#go")
				ids, model[r.ID] = append(ids, r.ID), r.SortKey()
			}
		}
		add(0, 12*blockRecords, 3)
		for range 8 {
			add(Millis(rapid.IntRange(-50, 1200).Draw(rt, "time")), rapid.SampledFrom([]int{1, 3, 600}).Draw(rt, "count"), rapid.SampledFrom([]int{1, 1000}).Draw(rt, "rate"))
			switch rapid.IntRange(0, 5).Draw(rt, "action") {
			case 0:
			case 1:
				from := Millis(rapid.IntRange(1, 100).Draw(rt, "kept from"))
				must(l.Trim(Retention{All: from}))
				maps.DeleteFunc(model, func(_ string, key SortKey) bool { return key.Time < from })
			default:
				ok(t, s.writer.checkpoint())
			}
			wanted := ids[rapid.IntRange(0, len(ids)-1).Draw(rt, "first"):]
			wanted = wanted[:min(len(wanted), rapid.SampledFrom([]int{1, indexCost, len(ids)}).Draw(rt, "ids"))]
			found := must(l.Buffer("#go").LocateAll(wanted))
			for _, id := range wanted {
				if found[id] != model[id] {
					rt.Fatalf("%s is at %v, want %v", id, found[id], model[id])
				}
			}
		}
	})
}

func TestIDsReadAloneAreThoseOfTheRecords(t *testing.T) {
	c := must(newCodec())
	seeded.Check(t, 50, func(rt *rapid.T) {
		records, want := make([]Record, rapid.SampledFrom([]int{1, 5, 9, blockRecords}).Draw(rt, "count")), []string{}
		origin := rapid.SampledFrom([]string{"", "phone"}).Draw(rt, "origin")
		for i := range records {
			r := chat(Millis(i*i-7), strings.Repeat("x", rapid.IntRange(1, 400).Draw(rt, "id")), strings.Repeat("y", i%3*100))
			r.Seq, r.Origin = Seq(1<<40+i), origin
			records[i], want = *r, append(want, r.ID)
		}
		_, value := c.encode(nil, records)
		b, got := must(c.parse(value)), []string{}
		first, err := b.eachID(func(id []byte) { got = append(got, string(id)) })
		if err != nil || first != records[0].SortKey() || !slices.Equal(got, want) {
			rt.Fatalf("got %d ids from %v, %v", len(got), first, err)
		}
	})
}
