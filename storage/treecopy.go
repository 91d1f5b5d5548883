package storage

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"example.com/sluice/internal/boltpage"
)

// A treeCopy copies what can be read of a damaged database into a new one, whose pages are
// then sound. It writes in transactions of compactStep bytes, and does nothing after an error.
type treeCopy struct {
	from boltpage.Walker
	// owners gives the network that each page was reached through.
	owners map[boltpage.ID]NetworkID
	// losses lists the buckets of which some part could not be read.
	losses []bucketLoss

	db   *bolt.DB
	tx   *bolt.Tx
	size int
	err  error
}

type bucketLoss struct {
	path bucketPath
	keys []boltpage.Range
}

// copyDatabase copies all that the root of the file at from leads to, and then calls more unless that is nil.
func copyDatabase(from, to string, more func(*treeCopy) error) error {
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	defer f.Close()
	db, err := openBolt(to)
	if err != nil {
		return err
	}
	file := boltpage.New(f, sizeOf(from))
	c := &treeCopy{from: boltpage.Walker{File: file}, owners: map[boltpage.ID]NetworkID{}, db: db}
	c.copyBucket(file.Root(), nil)
	if err = c.commit(); err == nil && more != nil {
		err = more(c)
	}
	return errors.Join(err, db.Close())
}

func networkPath(id NetworkID) bucketPath { return bucketPath{networksBucket, id.key()} }

// network returns the network that p is in, or zero.
func (p bucketPath) network() NetworkID {
	if len(p) < 2 || string(p[0]) != string(networksBucket) || len(p[1]) != 8 {
		return 0
	}
	return NetworkID(binary.BigEndian.Uint64(p[1]))
}

func (c *treeCopy) copyBucket(b boltpage.Bucket, path bucketPath) {
	if len(path) > 0 {
		c.write(path, 0, func(to *bolt.Bucket) error { return to.SetSequence(b.Sequence) })
	}
	if lost := c.from.Walk(b, func(e boltpage.Entry) { c.copyEntry(e, path) }); len(lost) > 0 {
		c.losses = append(c.losses, bucketLoss{path, lost})
	}
}

func (c *treeCopy) copyEntry(e boltpage.Entry, path bucketPath) {
	if id := path.network(); id != 0 && e.Page != 0 {
		c.owners[e.Page] = id
	}
	if e.Bucket != nil && len(path) < maxDepth {
		c.copyBucket(*e.Bucket, append(slices.Clip(path), e.Key))
	} else if e.Bucket == nil && len(path) > 0 {
		c.put(path, e.Key, e.Value)
	}
}

func (c *treeCopy) put(path bucketPath, key, value []byte) {
	c.write(path, len(key)+len(value), func(b *bolt.Bucket) error { return b.Put(key, value) })
}

func (c *treeCopy) write(path bucketPath, size int, change func(*bolt.Bucket) error) {
	if c.tx == nil && c.err == nil {
		c.tx, c.err = c.db.Begin(true)
	}
	if c.err != nil {
		return
	}
	b, err := path.create(c.tx)
	if err == nil {
		err = change(b)
	}
	// Damage can give a bucket and a value the same name, and then the first stays.
	if !errors.Is(err, bolterrors.ErrIncompatibleValue) {
		c.err = err
	}
	if c.size += size; c.size >= compactStep {
		_ = c.commit() // c.err keeps it
	}
}

func (c *treeCopy) commit() error {
	switch {
	case c.tx == nil:
	case c.err == nil:
		c.err = c.tx.Commit()
	default:
		_ = c.tx.Rollback() // c.err is the cause
	}
	c.tx, c.size = nil, 0
	return c.err
}
