package storage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// A bufferBlocks reads and writes the blocks of one buffer, within a transaction.
type bufferBlocks struct {
	buffer *Buffer
	codec  codec
	// blocks is keyed by the buffer and the last SortKey of each block, and is nil if there are none.
	blocks *bolt.Bucket
	// arrivals is keyed by the buffer and the highest Seq of each block, and gives its key and header.
	arrivals *bolt.Bucket
	buffers  *bolt.Bucket
	blobs    blobStore
	// damaged holds what a walk in a writable transaction has found, until the walk ends.
	damaged []damagedBlock
}

const blockKeySize = 4 + 8 + 8

// openBlocks returns nil if the buffer's network is removed.
func openBlocks(tx *bolt.Tx, b *Buffer) (*bufferBlocks, error) {
	network := networkBucket(tx, b.log.id)
	if network == nil {
		return nil, nil
	}
	s := &bufferBlocks{buffer: b, codec: b.log.store.codec}
	for t, bucket := range map[table]**bolt.Bucket{
		blocksTable: &s.blocks, partialTable: &s.blobs.partial, fullTable: &s.blobs.full, arrivalsTable: &s.arrivals, buffersTable: &s.buffers,
	} {
		*bucket = network.Bucket([]byte(t))
		if !tx.Writable() {
			continue
		}
		var err error
		if *bucket, err = network.CreateBucketIfNotExists([]byte(t)); err != nil {
			return nil, err
		}
		(*bucket).FillPercent = 1 // a buffer grows at its end
	}
	if tx.Writable() {
		tx.OnCommit(func() { b.log.store.resized.add(b.log.id) })
	}
	return s, nil
}

func (s *bufferBlocks) key(p SortKey) []byte {
	// With the sign flipped, times before 1970 sort first.
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(s.buffer.key(), uint64(p.Time)^1<<63), uint64(p.Seq))
}

func sortKeyOf(key []byte) SortKey {
	return SortKey{Millis(binary.BigEndian.Uint64(key[4:]) ^ 1<<63), Seq(binary.BigEndian.Uint64(key[12:]))}
}

func (s *bufferBlocks) arrivalKey(seq Seq) []byte {
	return binary.BigEndian.AppendUint64(s.buffer.key(), uint64(seq))
}

func (s *bufferBlocks) owns(key []byte, size int) bool {
	return len(key) == size && binary.BigEndian.Uint32(key) == s.buffer.id
}

// lastCommitted returns the buffer's highest Seq as of this transaction.
func (s *bufferBlocks) lastCommitted() Seq {
	if s.buffers == nil {
		return 0
	}
	d := decoder{rest: s.buffers.Get(s.buffer.key())}
	return d.summary().last
}

// walk calls visit with each block that may hold a record between two keys, oldest or newest
// first, until visit returns false. visit must not change the blocks.
//
// If visit fails to open a block, it is called again with the block's substitute, so it must
// leave nothing behind from the first call.
func (s *bufferBlocks) walk(after, before SortKey, newestFirst bool, visit func(key []byte, b *block) (bool, error)) error {
	if s.blocks == nil {
		return nil
	}
	inRange := func(key []byte, b *block) (bool, error) {
		tooOld, tooNew := sortKeyOf(key).Compare(after) <= 0, b.first > before.Time
		if tooOld || tooNew {
			passed := tooOld && newestFirst || tooNew && !newestFirst
			return !passed, nil
		}
		return visit(key, b)
	}
	cursor := s.blocks.Cursor()
	step := func([]byte) (key, value []byte) { return cursor.Next() }
	key, value := cursor.Seek(s.key(after))
	if newestFirst {
		step = func(at []byte) (key, value []byte) { return previous(cursor, at) }
		key, value = cursor.Seek(s.key(before))
		if key == nil {
			key, value = cursor.Last()
		} else if !s.owns(key, blockKeySize) {
			key, value = step(key)
		}
	}
	var b block
	for ; s.owns(key, blockKeySize); key, value = step(key) {
		if more, err := s.visitBlock(key, value, &b, inRange); err != nil {
			return err
		} else if !more {
			break
		}
	}
	return s.setAsideDamaged()
}

// latest returns the range of the fewest blocks that hold the buffer's latest n records.
func (s *bufferBlocks) latest(n int) (keyRange, error) {
	r := allKeys
	err := s.walk(Start, End, true, func(key []byte, b *block) (bool, error) {
		if n <= 0 {
			r.after = sortKeyOf(key)
			return false, nil
		}
		n -= b.count
		return true, nil
	})
	return r, err
}

// visitBlock parses an entry of the blocks table into b and calls visit, with a substitute if the block is damaged.
func (s *bufferBlocks) visitBlock(key, value []byte, b *block, visit func(key []byte, b *block) (bool, error)) (more bool, err error) {
	if *b, err = s.codec.parseChecked(key, s.blobs.resolve(value)); err == nil {
		more, err = visit(key, b)
	}
	if !errors.Is(err, errBadBlock) {
		return more, err
	}
	damaged := s.examine(key, value)
	s.noteDamaged(damaged)
	if x := s.index(); x != nil && damaged.Part == BlockPart {
		x.add(damaged.substitute, 0) // a gap mark has an id of its own
	}
	_, substitute := s.codec.encode(key, damaged.substitute)
	if *b, err = s.codec.parse(substitute); err != nil {
		return false, err
	}
	return visit(key, b)
}

// previous moves back from the key at. bbolt's own Prev gives nil not only at the
// start, but also at each page that the transaction has emptied.
func previous(cursor *bolt.Cursor, at []byte) (key, value []byte) {
	for key, value = cursor.Prev(); key == nil; key, value = cursor.Prev() {
		if first, _ := cursor.Bucket().Cursor().First(); bytes.Equal(first, at) {
			break
		}
	}
	return key, value
}

// A loadedBlock is a block decoded into memory, so that it can be rewritten.
type loadedBlock struct {
	key     []byte
	header  header
	records []Record
}

func loadBlock(key []byte, b *block) (loadedBlock, error) {
	records, err := b.open(nil)
	return loadedBlock{bytes.Clone(key), b.header, records}, err
}

func (s *bufferBlocks) remove(h loadedBlock) error {
	value := s.blocks.Get(h.key)
	return errors.Join(s.resize(-s.sizeOf(value)), s.blobs.release(value), s.blocks.Delete(h.key), s.arrivals.Delete(s.arrivalKey(h.header.maxSeq)))
}

// write stores sorted records in blocks of at most size records.
func (s *bufferBlocks) write(records []Record, size int) error {
	for len(records) > 0 {
		n, total := 0, 0
		for ; n < min(len(records), size) && total < blockBytes; n++ {
			total += records[n].Size()
		}
		if err := s.put(records[:n]); err != nil {
			return err
		}
		records = records[n:]
	}
	return nil
}

// put stores records as one block.
func (s *bufferBlocks) put(records []Record) (err error) {
	key := s.key(records[len(records)-1].SortKey())
	h, value := s.codec.encode(key, records)
	if err := s.resize(int64(len(key) + len(value))); err != nil {
		return err
	}
	if value, err = s.blobs.put(value, h.full()); err != nil {
		return err
	}
	if err := s.blocks.Put(key, value); err != nil || h.maxSeq == 0 {
		return err
	}
	return s.putArrival(key, &h)
}

// replace stores records instead of a block, in as few blocks as possible, of even size.
func (s *bufferBlocks) replace(h loadedBlock, records []Record) error {
	if err := s.remove(h); err != nil || len(records) == 0 {
		return err
	}
	blocks := (len(records) + blockRecords - 1) / blockRecords
	return s.write(records, (len(records)+blocks-1)/blocks)
}

// addTail stores a buffer's tail and its summary, and erases what the tail redacts.
func (s *bufferBlocks) addTail(tail []Record, sum summary) error {
	records := tail
	if !slices.IsSortedFunc(tail, bySortKey) {
		records = slices.SortedFunc(slices.Values(tail), bySortKey)
	}
	if err := s.insert(records); err != nil {
		return err
	}
	if x := s.index(); x != nil {
		x.add(records, sum.last)
	}
	if err := s.buffers.Put(s.buffer.key(), sum.encode(s.buffer.name)); err != nil {
		return err
	}
	return s.eraseRedacted(tail)
}

// covering loads the first block that ends at or after a record's key. Its key is nil if there is none.
func (s *bufferBlocks) covering(at SortKey) (found loadedBlock, err error) {
	err = s.walk(justBefore(at), End, false, func(key []byte, b *block) (_ bool, err error) {
		found, err = loadBlock(key, b)
		return false, err
	})
	return found, err
}

func compareToKey(r Record, key SortKey) int { return r.SortKey().Compare(key) }

// insert merges each sorted record into the block that covers its key, and appends the rest.
func (s *bufferBlocks) insert(records []Record) error {
	for len(records) > 0 {
		covering, err := s.covering(records[0].SortKey())
		if err != nil {
			return err
		}
		if covering.key == nil {
			return s.extend(records)
		}
		n, _ := slices.BinarySearchFunc(records, sortKeyOf(covering.key), compareToKey)
		merged := slices.Concat(covering.records, records[:n])
		slices.SortFunc(merged, bySortKey)
		if err := s.replace(covering, merged); err != nil {
			return err
		}
		records = records[n:]
	}
	return nil
}

// extend adds records after all others. It merges them with the last blocks unless those are
// much larger. So a quiet buffer also ends up with full blocks, and each record is rewritten
// only a few times.
func (s *bufferBlocks) extend(records []Record) error {
	var absorbed []loadedBlock
	if err := s.walk(Start, End, true, func(key []byte, b *block) (bool, error) {
		if b.full() || b.count > 2*len(records) && b.count+len(records) < blockRecords || b.count > blockRecords*3/4 && len(absorbed) > 0 {
			return false, nil
		}
		h, err := loadBlock(key, b)
		if err != nil {
			return false, err
		}
		absorbed, records = append(absorbed, h), append(h.records, records...)
		return len(records) < blockRecords, nil
	}); err != nil {
		return err
	}
	for _, h := range absorbed {
		if err := s.remove(h); err != nil {
			return err
		}
	}
	return s.write(records, blockRecords)
}
