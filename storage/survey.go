package storage

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// A historySurvey opens every block of one network, and compares the blocks with their indexes.
type historySurvey struct {
	// tables is for any of the network's buffers.
	tables  bufferBlocks
	log     *Log
	buffers map[uint32]*Buffer

	records int
	// sound holds the header of each block that is in order, by key.
	sound   map[string]header
	damaged []damagedBlock
	// stray lists the keys of the blocks table that no block should have.
	stray [][]byte
	// stale holds the buffers whose entry in the buffers table is missing, or behind their blocks.
	stale       map[uint32]*Buffer
	badArrivals bool
}

func surveyHistory(c codec, id NetworkID, network *bolt.Bucket) *historySurvey {
	table := func(t table) *bolt.Bucket { return readableBucket(network, []byte(t)) }
	h := &historySurvey{
		tables: bufferBlocks{
			codec: c, blocks: table(blocksTable), arrivals: table(arrivalsTable), buffers: table(buffersTable),
			blobs: blobStore{table(partialTable), table(fullTable)},
		},
		log: &Log{id: id}, buffers: map[uint32]*Buffer{}, sound: map[string]header{}, stale: map[uint32]*Buffer{},
	}
	eachReadable(h.tables.buffers, func(key, value []byte) {
		if b := parseBuffer(key, value); b != nil {
			b.log, h.buffers[b.id] = h.log, b
		}
	})
	eachReadable(h.tables.blocks, h.checkBlock)
	h.checkArrivals()
	h.findMisplaced()
	return h
}

// blocksOf returns the tables for the buffer of a block's key.
func (h *historySurvey) blocksOf(key []byte) *bufferBlocks {
	s, id := h.tables, binary.BigEndian.Uint32(key)
	if h.buffers[id] == nil {
		h.buffers[id] = &Buffer{log: h.log, id: id, name: fmt.Sprintf("recovered-%d", id)}
	}
	s.buffer = h.buffers[id]
	return &s
}

func (h *historySurvey) checkBlock(key, value []byte) {
	if len(key) != blockKeySize {
		h.stray = append(h.stray, key)
		return
	}
	records := h.tables.codec.verify(key, h.tables.blobs.readable(value))
	if records == nil {
		h.damaged = append(h.damaged, h.blocksOf(key).examine(key, value))
		return
	}
	h.sound[string(key)] = headerOf(records)
	h.count(key, records)
}

// count includes records in the total, and in their buffer's summary if that lacks them.
func (h *historySurvey) count(key []byte, records []Record) {
	h.records += len(records)
	b := h.blocksOf(key).buffer
	for i := range records {
		r := &records[i]
		if r.Seq > b.last {
			b.last, h.stale[b.id] = r.Seq, b
		}
		if b.newest = max(b.newest, r.Time); r.Kind == Chat {
			b.lastChat = max(b.lastChat, r.Time)
		}
	}
}

// verify returns a block's records if every part of it agrees with them, and otherwise nil.
// This also finds damage to the header and filters of an older block, which have no checksum.
func (c codec) verify(key, stored []byte) []Record {
	b, err := c.parseChecked(key, stored)
	if err != nil {
		return nil
	}
	records, err := b.open(nil)
	if err != nil || records[len(records)-1].SortKey() != sortKeyOf(key) || headerOf(records) != b.header {
		return nil
	}
	if b.sum == nil && (!b.ids.covers(idFilter(records)) || !b.words.covers(wordFilter(records))) {
		return nil
	}
	return records
}

// covers reports whether f has every bit of want. One of another size, from format 1, cannot be compared.
func (f bloomFilter) covers(want bloomFilter) bool {
	for i := 0; i < len(f) && len(f) == len(want); i++ {
		if want[i]&^f[i] != 0 {
			return false
		}
	}
	return true
}

// checkArrivals also finds the blocks that are gone from the blocks table.
func (h *historySurvey) checkArrivals() {
	known := map[string]bool{}
	for i := range h.damaged {
		known[string(h.damaged[i].key)] = true
	}
	missing := 0
	for _, header := range h.sound {
		if header.maxSeq != 0 {
			missing++
		}
	}
	eachReadable(h.tables.arrivals, func(key, value []byte) {
		a, ok := parseArrival(key, value)
		want, sound := h.sound[string(a.block)]
		switch {
		case !ok || len(key) != 4+8 || !bytes.Equal(key[:4], a.block[:4]) || Seq(binary.BigEndian.Uint64(key[4:])) != a.maxSeq || sound && want != a.header:
			h.badArrivals = true
		case sound:
			missing--
		case !known[string(a.block)]:
			h.damaged = append(h.damaged, h.blocksOf(a.block).examine(a.block, nil))
		}
	})
	h.badArrivals = h.badArrivals || missing != 0
}

// findMisplaced looks for the bytes of each lost block elsewhere, since
// only its key or the reference to it may be damaged.
func (h *historySurvey) findMisplaced() {
	if slices.ContainsFunc(h.damaged, func(d damagedBlock) bool { return d.Part == BlockPart }) {
		for i := range h.damaged {
			h.offer(h.damaged[i].stored)
		}
		w := treeWalk{value: func(_ bucketPath, _, stored []byte) { h.offer(stored) }}
		w.walk(h.tables.blobs.partial, nil)
		w.walk(h.tables.blobs.full, nil)
	}
	// A block under a damaged key has now been found for its true key too, and nothing was lost under this one.
	found := map[string]bool{}
	for _, d := range h.damaged {
		found[string(d.found)] = true
	}
	h.damaged = slices.DeleteFunc(h.damaged, func(d damagedBlock) bool {
		moved := d.Part == BlockPart && d.foreign && d.Records == 0 && found[string(d.stored)]
		if moved {
			h.stray = append(h.stray, d.key)
		}
		return moved
	})
	for _, d := range h.damaged {
		if d.Part == IndexPart {
			h.count(d.key, d.substitute)
		}
	}
}

// offer gives stored to the lost block, if any, that it is.
func (h *historySurvey) offer(stored []byte) {
	b, err := h.tables.codec.parse(stored)
	for i := 0; i < len(h.damaged) && err == nil; i++ {
		d := &h.damaged[i]
		if d.Part != BlockPart || d.Records != b.count || d.From != b.first {
			continue
		}
		if records := h.tables.codec.verify(d.key, stored); records != nil {
			d.Part, d.Records, d.Detail = IndexPart, 0, "a block is misplaced, and cannot be read until a repair"
			d.substitute, d.found = records, stored
		}
	}
}

func (h *historySurvey) damage() (found []Damage) {
	for i := range h.damaged {
		found = append(found, h.damaged[i].Damage)
	}
	index := func(damaged bool, detail string) {
		if damaged {
			found = append(found, Damage{Part: IndexPart, NetworkID: h.log.id, Detail: detail})
		}
	}
	index(len(h.stray) > 0, "a block's key is damaged")
	index(len(h.stale) > 0, "the list of buffers does not match the blocks")
	index(h.badArrivals, "the index of arrivals does not match the blocks")
	return found
}
