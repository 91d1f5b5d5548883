package storage

import (
	"encoding/binary"

	bolt "go.etcd.io/bbolt"
)

// A heap holds a network's large blocks, and their shelves refer to them. bbolt
// rewrites a value's neighbours with it, so on a shelf every fold would copy some
// full blocks of each buffer that it touched, and leave as much free space behind.
type heap struct {
	// partial is keyed by number, and full has a bucket for each bundle. Each is nil until written.
	partial, full *bolt.Bucket
}

const (
	// maxInline is the size of the largest block that stays on its shelf.
	maxInline = 512
	// bundleSize is the most values that bbolt keeps in one run of pages. Left
	// to itself it would pair them, and waste the end of a page on each pair.
	bundleSize = 4
)

// A reference is a zero, which begins no block; 1 if the block is full; and the block's number.
type reference [2 + 8]byte

func referenceIn(value []byte) (r reference, ok bool) {
	if len(value) != len(r) || value[0] != 0 {
		return r, false
	}
	return reference(value), true
}

func (r *reference) isFull() bool { return r[1] == 1 }

func (r *reference) key() []byte { return r[2:] }

func (r *reference) bundle() []byte {
	return binary.BigEndian.AppendUint64(nil, binary.BigEndian.Uint64(r.key())/bundleSize)
}

// put returns the value that a shelf keeps for a block.
func (h heap) put(block []byte, full bool) ([]byte, error) {
	if len(block) <= maxInline {
		return block, nil
	}
	var r reference
	home := h.partial
	if full {
		r[1], home = 1, h.full
	}
	n, err := home.NextSequence()
	binary.BigEndian.PutUint64(r.key(), n)
	if full && err == nil {
		home, err = home.CreateBucketIfNotExists(r.bundle())
	}
	if err != nil {
		return nil, err
	}
	return r[:], home.Put(r.key(), block)
}

// home returns the bucket that holds a block, or nil if there is none.
func (h heap) home(r *reference) *bolt.Bucket {
	switch {
	case !r.isFull():
		return h.partial
	case h.full != nil:
		return h.full.Bucket(r.bundle())
	default:
		return nil
	}
}

// resolve returns the block that a shelf's value is or refers to, or nil if that is missing.
func (h heap) resolve(value []byte) []byte {
	r, ok := referenceIn(value)
	if !ok {
		return value
	}
	if home := h.home(&r); home != nil {
		return home.Get(r.key())
	}
	return nil
}

// release deletes the block that a shelf's value refers to, if any.
func (h heap) release(value []byte) error {
	r, ok := referenceIn(value)
	if !ok {
		return nil
	}
	home := h.home(&r)
	if home == nil {
		return ErrCorrupt
	}
	if err := home.Delete(r.key()); err != nil {
		return err
	}
	if other, _ := home.Cursor().First(); other == nil && r.isFull() {
		return h.full.DeleteBucket(r.bundle())
	}
	return nil
}
