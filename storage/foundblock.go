package storage

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"

	"example.com/sluice/internal/boltpage"
)

// A foundBlock is a block, with sound records, that may be missing from the copy.
type foundBlock struct {
	header
	stored      []byte
	first, last SortKey
	// key is nil if its buffer is not known, and number is zero unless it was a blob.
	key    []byte
	number uint64
	page   boltpage.ID
	// free is set if its page is known to be free. It is then of use only if an index names this very copy.
	free bool
	// owner is zero if it is not known.
	owner NetworkID
}

// madeUpFor returns the network that made up a record's id, or zero if a server gave it.
func madeUpFor(r *Record) NetworkID {
	n, err := strconv.ParseUint(r.ID[strings.LastIndexByte(r.ID, '-')+1:], 36, 32)
	if l := (Log{id: NetworkID(n)}); err != nil || l.HasServerID(r) {
		return 0
	}
	return NetworkID(n)
}

// identify returns nil unless an entry of a leaf is a block with sound records.
func (c codec) identify(key, stored []byte) (*foundBlock, []Record) {
	b, err := c.parse(stored)
	records := c.recordsIn(stored)
	if err != nil || len(records) == 0 {
		return nil, nil
	}
	found := &foundBlock{header: headerOf(records), stored: bytes.Clone(stored), first: records[0].SortKey(), last: records[len(records)-1].SortKey()}
	if len(key) == 8 {
		found.number = binary.BigEndian.Uint64(key)
	}
	if _, err := c.parseChecked(key, stored); err == nil && len(key) == blockKeySize && sortKeyOf(key) == found.last {
		found.key = bytes.Clone(key)
	}
	// The checksum covers the key, of which only the buffer is unknown. No two buffers give the same one.
	for id := uint32(1); found.key == nil && b.sum != nil && id <= 2*MaxBuffers; id++ {
		if key := blockKey(id, found.last); checksum(key, b.summed) == binary.LittleEndian.Uint32(b.sum) {
			found.key = key
		}
	}
	return found, records
}

func blockKey(buffer uint32, last SortKey) []byte {
	return (&bufferBlocks{buffer: &Buffer{id: buffer}}).key(last)
}

// firstKey returns the key that a block would have if it ended with b's first record.
func (b *foundBlock) firstKey() []byte { return blockKey(binary.BigEndian.Uint32(b.key), b.first) }

// recordsIn returns nil unless stored is a block with sound records.
func (c codec) recordsIn(stored []byte) []Record {
	b, err := c.parse(stored)
	if err != nil {
		return nil
	}
	records, _ := b.open(nil) // nil if it fails
	return records
}
