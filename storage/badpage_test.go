package storage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"
)

// clearTable zeroes the root page of a table, in a folder that is not open.
func clearTable(t *testing.T, dir string, id NetworkID, name table) {
	t.Helper()
	db, root := must(openBolt(filepath.Join(dir, fileName))), 0
	ok(t, errors.Join(db.View(func(tx *bolt.Tx) error { root = int(tableOf(tx, id, name).Root()); return nil }), db.Close()))
	if root == 0 {
		t.Fatalf("%s has no page of its own", name)
	}
	clearPage(t, dir, root)
}

func clearPage(t *testing.T, dir string, page int) {
	t.Helper()
	changeFile(t, filepath.Join(dir, fileName), func(file []byte) []byte {
		clear(file[page*os.Getpagesize():][:os.Getpagesize()])
		return file
	})
}

func TestBadPageCostsOnlyItsOwner(t *testing.T) {
	m := newDamageModel(t)
	dir := m.copy(t)
	clearTable(t, dir, 1, partialTable)
	for range 2 {
		s := open(t, dir)
		_, readErr := must(s.Log(1)).Arrivals(Span{0, math.MaxUint64})
		_, _, compactErr := s.Compact()
		for _, err := range []error{readErr, compactErr} {
			if !errors.Is(err, ErrCorrupt) || strings.Count(err.Error(), "sluice check") != 1 {
				t.Errorf("got %v", err)
			}
		}
		ok(t, s.writer.checkpoint())
		if tail := must(s.Log(2)).Buffer("#busy").tail; len(tail) > 0 {
			t.Errorf("another user has %d records that are not committed", len(tail))
		}
		if untold := s.UntoldDamage(); len(untold) != 1 || untold[0].User != "al" {
			t.Errorf("reported %+v", untold)
		}
		ok(t, s.Close())
	}
	must(Repair(dir, dir+"-repaired"))
	s := open(t, dir+"-repaired")
	defer s.Close()
	lost, _ := m.compare(t, s)
	for name, records := range lost {
		if name.network != 1 || records[len(records)-1].Time > 1_000_000 {
			t.Errorf("%v lost what was not on the page", name)
		}
	}
}

func TestNoBadPageCrashesAStore(t *testing.T) {
	m := newDamageModel(t)
	eachSeed(t, 30, func(t *testing.T, random *rand.Rand) {
		t.Helper()
		dir := m.copy(t)
		damagePages(t, dir, random, 64)
		s, err := Open(dir, func(error) {})
		errs := []error{err}
		if err == nil {
			for id := range NetworkID(2) {
				l, err := s.Log(id + 1)
				if err == nil {
					_, readErr := l.Arrivals(Span{0, math.MaxUint64})
					_, trimErr := l.Trim(Retention{All: 1300})
					err = errors.Join(readErr, trimErr)
				}
				errs = append(errs, err)
			}
			_, _, err := s.Compact()
			errs = append(errs, err, s.Close())
		}
		for _, err := range errs {
			if err != nil && !strings.Contains(err.Error(), "sluice check") {
				t.Error(err)
			}
		}
	})
}

func TestUnreadableRowsAreReportedAndStopNoNetwork(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	for i := range 50 {
		s.Tables(id).QueuePosition(noise(i), Position{Seq: 1})
	}
	s.backlog.queue(row{id, outboxTable, "cut"}, []byte{1})
	ok(t, s.Close())
	clearTable(t, s.dir, id, positionsTable)
	s = open(t, s.dir)
	defer s.Close()
	must(s.Tables(id).Positions())
	if outbox := must(s.Tables(id).Outbox()); len(outbox) > 0 {
		t.Errorf("%+v would be sent", outbox[0])
	}
	if untold := s.UntoldDamage(); len(untold) != 2 || slices.ContainsFunc(untold, func(d Damage) bool { return d.User != "al" }) {
		t.Errorf("reported %+v", untold)
	}
}

func TestJournalEntryWithNoBufferIsMarkedInTheServerBuffer(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	defer s.Close()
	appendLines(must(s.Log(id)), "#go", 0, 10)
	dir := killed(t, s)
	changeFile(t, filepath.Join(dir, "journal-00000001"), func(file []byte) []byte { clear(file[:20]); return file })
	first := open(t, dir)
	defer first.Close()
	second := open(t, killed(t, first))
	defer second.Close()
	if _, marks := withoutMarks(everything(t, must(second.Log(id)), ServerBuffer)); marks != 1 {
		t.Errorf("%d marks", marks)
	}
}

func TestPagesThatBboltWouldBelieveAreRefusedAndRepaired(t *testing.T) {
	m, order, size := newDamageModel(t), binary.NativeEndian, os.Getpagesize()
	grown := open(t, m.dir)
	for i := range 200 { // enough for a branch page
		grown.Tables(1).QueuePosition(noise(i), Position{Seq: 1})
	}
	ok(t, grown.Close())
	// Each is given the pages in use of one type.
	for name, c := range map[string]struct {
		pageType string
		damage   func(page []byte)
	}{
		"a branch points to itself": {"branch", func(page []byte) { copy(page[24:32], page) }},
		"a leaf runs past the end":  {"leaf", func(page []byte) { order.PutUint32(page[12:], math.MaxInt32) }},
		"a leaf runs into the next": {"leaf", func(page []byte) { page[12]++ }},
		"a value is a gigabyte":     {"leaf", func(page []byte) { order.PutUint32(page[28:], 1<<30) }},
		"a bucket is zeros": {"leaf", func(page []byte) {
			if at := bytes.Index(page[:size], []byte(channelsTable)); at > 0 {
				clear(page[at+len(channelsTable):][:64])
			}
		}},
		"the free list is endless": {"freelist", func(page []byte) {
			order.PutUint16(page[10:], math.MaxUint16)
			order.PutUint64(page[16:], 1<<40)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := m.copy(t)
			path := filepath.Join(dir, fileName)
			changeFile(t, path, func(file []byte) []byte {
				for _, id := range pagesOfType(t, path, c.pageType) {
					c.damage(file[id*size:])
				}
				return file
			})
			if _, err := Open(dir, func(error) {}); !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), "sluice check") {
				t.Fatalf("opening gives %v", err)
			}
			if found, err := Repair(dir, dir+"-repaired"); err != nil || len(found.Damage) == 0 {
				t.Fatalf("the repair finds %+v, %v", found, err)
			}
			s := open(t, dir+"-repaired")
			defer s.Close()
			m.compare(t, s)
		})
	}
}

func pagesOfType(t *testing.T, path, pageType string) (ids []int) {
	t.Helper()
	db := must(openBolt(path))
	defer db.Close()
	ok(t, db.View(func(tx *bolt.Tx) error {
		for id := 2; id < int(tx.Size())/os.Getpagesize(); id++ {
			if page := must(tx.Page(id)); page.Type != "free" {
				if page.Type == pageType {
					ids = append(ids, id)
				}
				id += page.OverflowCount
			}
		}
		return nil
	}))
	return ids
}
