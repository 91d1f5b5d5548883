package storage

import (
	"encoding/binary"

	bolt "go.etcd.io/bbolt"
)

// A blobStore holds a network's large blocks, and their shelves refer to them. bbolt
// rewrites a value's neighbours with it, so on a shelf every fold would copy some
// full blocks of each buffer that it touched, and leave as much free space behind.
type blobStore struct {
	// partial is keyed by number, and full has a bucket for each bundle. Each is nil until written.
	partial, full *bolt.Bucket
}

const (
	// maxInline is the size of the largest block that stays on its shelf.
	maxInline = 512
	// blobsPerBucket is the most values that bbolt keeps in one run of pages. Left
	// to itself it would pair them, and waste the end of a page on each pair.
	blobsPerBucket = 4
)

// A blobRef is a zero, which begins no block; 1 if the block is full; and the block's number.
type blobRef [2 + 8]byte

func parseBlobRef(value []byte) (r blobRef, ok bool) {
	if len(value) != len(r) || value[0] != 0 {
		return r, false
	}
	return blobRef(value), true
}

func (r *blobRef) isFull() bool { return r[1] == 1 }

func (r *blobRef) key() []byte { return r[2:] }

func (r *blobRef) bucketKey() []byte {
	return binary.BigEndian.AppendUint64(nil, binary.BigEndian.Uint64(r.key())/blobsPerBucket)
}

// put returns the value that a shelf keeps for a block.
func (h blobStore) put(block []byte, full bool) ([]byte, error) {
	if len(block) <= maxInline {
		return block, nil
	}
	var r blobRef
	bucket := h.partial
	if full {
		r[1], bucket = 1, h.full
	}
	n, err := bucket.NextSequence()
	binary.BigEndian.PutUint64(r.key(), n)
	if full && err == nil {
		bucket, err = bucket.CreateBucketIfNotExists(r.bucketKey())
	}
	if err != nil {
		return nil, err
	}
	return r[:], bucket.Put(r.key(), block)
}

// bucket returns the bucket that holds a block, or nil if there is none.
func (h blobStore) bucket(r *blobRef) *bolt.Bucket {
	switch {
	case !r.isFull():
		return h.partial
	case h.full != nil:
		return h.full.Bucket(r.bucketKey())
	default:
		return nil
	}
}

// resolve returns the block that a shelf's value is or refers to, or nil if that is missing.
func (h blobStore) resolve(value []byte) []byte {
	r, ok := parseBlobRef(value)
	if !ok {
		return value
	}
	if bucket := h.bucket(&r); bucket != nil {
		return bucket.Get(r.key())
	}
	return nil
}

// release deletes the block that a shelf's value refers to, if any.
func (h blobStore) release(value []byte) error {
	r, ok := parseBlobRef(value)
	if !ok {
		return nil
	}
	bucket := h.bucket(&r)
	if bucket == nil {
		return ErrCorrupt
	}
	if err := bucket.Delete(r.key()); err != nil {
		return err
	}
	if other, _ := bucket.Cursor().First(); other == nil && r.isFull() {
		return h.full.DeleteBucket(r.bucketKey())
	}
	return nil
}
