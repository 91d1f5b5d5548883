package boltpage

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	bolt "go.etcd.io/bbolt"
)

const keyCount = 1000

func key(i int) []byte { return fmt.Appendf(nil, "%04d", i) }

// written returns a file whose one bucket has a branch and several leaves.
func written(t testing.TB) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "db")
	db, err := bolt.Open(path, 0o600, nil)
	if err != nil {
		t.Fatal(err)
	}
	var size int64
	err = errors.Join(db.Update(func(tx *bolt.Tx) error {
		b, err := tx.CreateBucket([]byte("b"))
		for i := 0; i < keyCount && err == nil; i++ {
			err = b.Put(key(i), key(i))
		}
		return err
	}), db.View(func(tx *bolt.Tx) error { size = tx.Size(); return nil }), db.Close())
	file, readErr := os.ReadFile(path)
	if err := errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	return file[:size]
}

func walkAll(file []byte) (found map[string]Entry, lost []Range) {
	found = map[string]Entry{}
	w := Walker{File: New(bytes.NewReader(file), int64(len(file)))}
	w.Walk(w.File.Root(), func(e Entry) {
		if e.Bucket != nil {
			lost = w.Walk(*e.Bucket, func(e Entry) { found[string(e.Key)] = e })
		}
	})
	return found, lost
}

func TestWalkPassesDamagedLeavesAndNamesTheirKeys(t *testing.T) {
	file := written(t)
	all, lost := walkAll(file)
	if len(all) != keyCount || len(lost) > 0 {
		t.Fatalf("found %d keys, and lost %q", len(all), lost)
	}
	cleared := []ID{all["0200"].Page, all["0600"].Page}
	for _, id := range cleared {
		clear(file[int(id)*os.Getpagesize():][:headerSize])
	}
	found, lost := walkAll(file)
	for key, e := range all {
		gone, named := found[key].Key == nil, slices.ContainsFunc(lost, func(r Range) bool { return r.Holds([]byte(key)) })
		if want := slices.Contains(cleared, e.Page); gone != want || named != want {
			t.Fatalf("%s: gone is %v and named is %v, want %v", key, gone, named, want)
		}
	}
}

func TestNodesFindsLeavesWithoutTheTree(t *testing.T) {
	file := written(t)
	clear(file[:2*os.Getpagesize()])
	f, values := New(bytes.NewReader(file), int64(len(file))), 0
	for n := range f.Nodes() {
		values += len(slices.DeleteFunc(n.Entries, func(e Entry) bool { return !n.IsLeaf || e.Bucket != nil }))
	}
	if values != keyCount || f.KnowsFree() {
		t.Errorf("found %d values, and KnowsFree is %v", values, f.KnowsFree())
	}
}

func TestDamagedHeadersNeverYieldMoreThanWasWritten(t *testing.T) {
	sound, random := written(t), rand.New(rand.NewPCG(1, 1))
	for range 300 {
		file := bytes.Clone(sound)
		for range 5 {
			file[random.IntN(len(file)/os.Getpagesize())*os.Getpagesize()+random.IntN(64)] ^= 1 << random.IntN(8)
		}
		if found, _ := walkAll(file[:len(file)-random.IntN(2)*random.IntN(len(file))]); len(found) > keyCount {
			t.Fatalf("found %d keys", len(found))
		}
	}
}

func TestHazardsStopsAtItsLimit(t *testing.T) {
	file := written(t)
	all, _ := walkAll(file)
	order.PutUint32(file[int(all["0999"].Page)*os.Getpagesize()+12:], 1<<30)
	f := New(bytes.NewReader(file), int64(len(file)))
	if top, whole := f.Hazards(3*f.pageSize), f.Hazards(1<<30); top != (Hazards{}) || whole.Read != nil || whole.Write == nil {
		t.Errorf("the top has %+v, and the whole %+v", top, whole)
	}
}

func TestDamagedLeafTakesNoEntriesFromThePagesAfterIt(t *testing.T) {
	sound, size := written(t), os.Getpagesize()
	all, _ := walkAll(sound)
	id, pages := all["0000"].Page, len(sound)/size
	for _, overflow := range []int{1, pages - 1 - int(id), 1 << 30} {
		file := bytes.Clone(sound)
		order.PutUint16(file[int(id)*size+10:], uint16(2*size/elementSize-1))
		order.PutUint32(file[int(id)*size+12:], uint32(overflow))
		f := New(bytes.NewReader(file), int64(len(file)))
		for n := range f.Nodes() {
			for _, e := range n.Entries {
				if was, ok := all[string(e.Key)]; ok && n.ID == id && was.Page != id {
					t.Fatalf("overflow %d: page %d has taken %s from page %d", overflow, id, e.Key, was.Page)
				}
			}
		}
		if hazards := f.Hazards(1 << 30); hazards.Read == nil {
			t.Errorf("overflow %d: got %+v", overflow, hazards)
		}
	}
}

// FuzzPages overwrites bytes of one page. A scan must still find the keys of the others, and so must a walk if that page is a leaf.
func FuzzPages(f *testing.F) {
	sound, size := written(f), os.Getpagesize()
	all, _ := walkAll(sound)
	f.Add(uint8(0), uint16(0), []byte{})
	f.Add(uint8(2), uint16(10), []byte{0xff, 0xff, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, page uint8, offset uint16, patch []byte) {
		file, id := slices.Clone(sound), int(page)%(len(sound)/size)
		copy(file[id*size:][:size][int(offset)%size:], patch)
		damaged := New(bytes.NewReader(file), int64(len(file)))
		if hazards := damaged.Hazards(1 << 30); hazards != (Hazards{}) && bytes.Equal(file, sound) {
			t.Errorf("a sound file has %+v", hazards)
		}
		onPages := map[string]bool{}
		for n := range damaged.Nodes() {
			for _, e := range n.Entries {
				onPages[string(e.Key)] = true
			}
		}
		found, _ := walkAll(file)
		inLeaf := false
		for _, e := range all {
			inLeaf = inLeaf || e.Page == ID(id)
		}
		for key, e := range all {
			if e.Page != ID(id) && (id >= firstPage && !onPages[key] || inLeaf && found[key].Key == nil) {
				t.Fatalf("damage to page %d has cost %s, of page %d", id, key, e.Page)
			}
		}
	})
}

func TestBucketLargerThanItsPageIsUnsafeToRead(t *testing.T) {
	file := written(t)
	f := New(bytes.NewReader(file), int64(len(file)))
	order.PutUint32(file[int64(f.root)*f.pageSize+headerSize+12:], 1<<30)
	if hazards := f.Hazards(1 << 30); hazards.Read == nil {
		t.Errorf("got %+v", hazards)
	}
}
