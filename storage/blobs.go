package storage

import (
	"encoding/binary"

	bolt "go.etcd.io/bbolt"
)

// A blobStore holds a network's large blocks, for which the blocks table has only a reference.
// bbolt rewrites a value's neighbours with it. If large blocks were stored inline, every
// checkpoint would copy some full blocks of each buffer that it touched, and leave as much
// free space behind.
type blobStore struct {
	// partial is keyed by number, and full has a nested bucket for every blobsPerBucket numbers.
	// Each is nil until written.
	partial, full *bolt.Bucket
}

const (
	// maxInline is the size of the largest block that is stored in the blocks table itself.
	maxInline = 512
	// blobsPerBucket is the most values that bbolt keeps in one run of pages. Left
	// to itself it would pair them, and waste the end of a page on each pair.
	blobsPerBucket = 4
)

// A blobRef is a zero byte, which no block begins with; a byte that is 1 if the block is full; and its number.
type blobRef [2 + 8]byte

func parseBlobRef(value []byte) (r blobRef, ok bool) {
	if len(value) != len(r) || value[0] != 0 {
		return r, false
	}
	return blobRef(value), true
}

func (r *blobRef) isFull() bool { return r[1] == 1 }

func (r *blobRef) key() []byte { return r[2:] }

func (r *blobRef) number() uint64 { return binary.BigEndian.Uint64(r.key()) }

func (r *blobRef) bucketKey() []byte {
	return binary.BigEndian.AppendUint64(nil, r.number()/blobsPerBucket)
}

// put stores a block if it is large, and returns its value for the blocks table.
func (s blobStore) put(block []byte, full bool) ([]byte, error) {
	if len(block) <= maxInline {
		return block, nil
	}
	var r blobRef
	bucket := s.partial
	if full {
		r[1], bucket = 1, s.full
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
func (s blobStore) bucket(r *blobRef) *bolt.Bucket {
	switch {
	case !r.isFull():
		return s.partial
	case s.full != nil:
		return s.full.Bucket(r.bucketKey())
	default:
		return nil
	}
}

// resolve returns the block that a value of the blocks table is or refers to, or nil if it is missing.
func (s blobStore) resolve(value []byte) []byte {
	r, ok := parseBlobRef(value)
	if !ok {
		return value
	}
	if bucket := s.bucket(&r); bucket != nil {
		return bucket.Get(r.key())
	}
	return nil
}

// readable is resolve for a database whose pages may be damaged. It returns a copy.
func (s blobStore) readable(value []byte) (block []byte) {
	_ = catchFaults(func() error {
		block = cloneUpTo(s.resolve(value), maxValue)
		return nil
	})
	return block
}

// release deletes the block that a value of the blocks table refers to, if any.
func (s blobStore) release(value []byte) error {
	r, ok := parseBlobRef(value)
	if !ok {
		return nil
	}
	bucket := s.bucket(&r)
	if bucket == nil {
		return ErrCorrupt
	}
	if err := bucket.Delete(r.key()); err != nil {
		return err
	}
	if other, _ := bucket.Cursor().First(); other == nil && r.isFull() {
		return s.full.DeleteBucket(r.bucketKey())
	}
	return nil
}
