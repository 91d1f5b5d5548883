package storage

import (
	"bytes"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// copyStep is how many bytes one transaction of a bucketCopy writes. Other writers wait for that long.
const copyStep = 2 << 20

// A bucketCopy copies sound buckets into another database, in several transactions.
type bucketCopy struct {
	to      *database
	pending []func(*bolt.Tx) error
	size    int
}

// add copies from, which may be nil, to path. Its transaction must stay open until flush has returned.
func (c *bucketCopy) add(from *bolt.Bucket, path bucketPath) error {
	if from == nil {
		return nil
	}
	sequence := from.Sequence()
	c.write(path, func(to *bolt.Bucket) error { return to.SetSequence(sequence) })
	return from.ForEach(func(key, value []byte) error {
		if value == nil {
			return c.add(from.Bucket(key), append(slices.Clip(path), bytes.Clone(key)))
		}
		c.write(path, func(to *bolt.Bucket) error { return to.Put(key, value) })
		if c.size += len(key) + len(value); c.size < copyStep {
			return nil
		}
		return c.flush()
	})
}

func (c *bucketCopy) write(path bucketPath, change func(*bolt.Bucket) error) {
	c.pending = append(c.pending, func(tx *bolt.Tx) error {
		b, err := path.create(tx)
		if err != nil {
			return err
		}
		return change(b)
	})
}

func (c *bucketCopy) flush() error {
	pending := c.pending
	c.pending, c.size = nil, 0
	return c.to.update(func(tx *bolt.Tx) error {
		for _, write := range pending {
			if err := write(tx); err != nil {
				return err
			}
		}
		return nil
	})
}

// create returns the bucket at p, making it if need be, ready to be filled in the order of its keys.
func (p bucketPath) create(tx *bolt.Tx) (b *bolt.Bucket, err error) {
	b = rootOf(tx)
	for _, name := range p {
		if b, err = b.CreateBucketIfNotExists(name); err != nil {
			return nil, err
		}
	}
	b.FillPercent = 1
	return b, nil
}
