package storage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	bolt "go.etcd.io/bbolt"

	"example.com/sluice/internal/boltpage"
)

const (
	// maxDepth is well above that of the deepest bucket, and maxValue above the size of the largest value.
	maxDepth = 8
	maxValue = 16 << 20

	// openCheckLimit bounds what Open reads in search of hazards, so that a start does not slow down as history grows.
	openCheckLimit = 16 << 20
	wholeFile      = math.MaxInt64
)

// eachReadable calls visit with each entry of b that can be read, and reports whether that was all of
// them, in order. value is nil for a bucket. Both are copies, since even looking at the originals may fault.
func eachReadable(b *bolt.Bucket, visit func(key, value []byte)) (whole bool) {
	if b == nil {
		return true
	}
	whole = true
	cursor := b.Cursor()
	var reached []byte
	for step, backwards := cursor.First, false; ; {
		var key, value []byte
		if catchFaults(func() error { key, value = step(); key = cloneUpTo(key, bolt.MaxKeySize); return nil }) != nil {
			if backwards {
				return false
			}
			// A cursor cannot pass a damaged page, but what follows can be reached from the end.
			step, backwards, whole = cursor.Last, true, false
			continue
		}
		if key == nil || backwards && bytes.Compare(key, reached) <= 0 {
			return whole
		}
		if step = cursor.Prev; !backwards {
			whole = whole && bytes.Compare(key, reached) > 0
			step, reached = cursor.Next, key
		}
		if len(key) == 0 || len(value) > maxValue || catchFaults(func() error { value = bytes.Clone(value); return nil }) != nil {
			whole = false
			continue
		}
		visit(key, value)
	}
}

// cloneUpTo returns a copy of b, which is empty if b is longer than limit.
func cloneUpTo(b []byte, limit int) []byte {
	if len(b) > limit {
		return []byte{}
	}
	return bytes.Clone(b)
}

// readableBucket returns nil if the bucket does not exist or cannot be reached.
func readableBucket(parent *bolt.Bucket, name []byte) (b *bolt.Bucket) {
	if parent != nil {
		_ = catchFaults(func() error { b = parent.Bucket(name); return nil })
	}
	return b
}

func rootOf(tx *bolt.Tx) *bolt.Bucket { return tx.Cursor().Bucket() }

// A bucketPath is the names of a bucket and of those around it, outermost first.
type bucketPath [][]byte

// A treeWalk reads all that can be read of a database, whatever state its pages are in.
type treeWalk struct {
	// value may be nil.
	value func(path bucketPath, key, value []byte)
	// incomplete lists the buckets of which some part could not be read.
	incomplete []bucketPath
}

func (w *treeWalk) walk(b *bolt.Bucket, path bucketPath) {
	whole := eachReadable(b, func(key, value []byte) {
		if value != nil {
			if w.value != nil {
				w.value(path, key, value)
			}
			return
		}
		child, childPath := readableBucket(b, key), append(slices.Clip(path), key)
		if child == nil || len(path) == maxDepth {
			w.incomplete = append(w.incomplete, childPath)
			return
		}
		w.walk(child, childPath)
	})
	if !whole {
		w.incomplete = append(w.incomplete, path)
	}
}

// checkPageUse verifies that each page is either in use or listed as free. bbolt does that in a
// goroutine whose faults cannot be caught, so a treeWalk must have read the whole database first.
func checkPageUse(path string) error {
	if err := findHazards(path, wholeFile).Write; err != nil {
		return err
	}
	db, err := openWith(path, &bolt.Options{ReadOnly: true, PreLoadFreelist: true})
	if err != nil {
		return err
	}
	return errors.Join(db.View(func(tx *bolt.Tx) (first error) {
		for err := range tx.Check() {
			first = cmp.Or(first, err)
		}
		return first
	}), db.Close())
}

// findHazards reads up to limit bytes of a database that no process is writing, for the damage that catchFaults cannot catch.
func findHazards(path string, limit int64) boltpage.Hazards {
	f, err := os.Open(path)
	if err != nil {
		return boltpage.Hazards{Read: err}
	}
	defer f.Close()
	describe := func(err error) error {
		if err == nil {
			return nil
		}
		return fileError(fmt.Sprintf("%s is damaged: %v", path, err))
	}
	found := boltpage.New(f, sizeOf(path)).Hazards(limit)
	return boltpage.Hazards{Read: describe(found.Read), Write: describe(found.Write)}
}
