package storage

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// A damagedBlock is a block that cannot be read as it stands.
//
// Readers see its substitute in its place. That has the same key, so the buffer's blocks stay
// in order. The first writer to come across it stores the substitute, and sets the bytes aside.
type damagedBlock struct {
	Damage
	key []byte
	// value is its entry in the blocks table, and stored the block that this is or refers to.
	value, stored []byte
	// substitute is its records if they could be salvaged, and otherwise a gap mark.
	substitute []Record
	// foreign is set if stored has the records of another key, and so may be another block.
	foreign bool
	// found is the block itself, if a check has found it elsewhere.
	found []byte
}

// examine works out what a damaged block held.
func (s *bufferBlocks) examine(key, value []byte) damagedBlock {
	last := sortKeyOf(key)
	d := damagedBlock{key: bytes.Clone(key), value: bytes.Clone(value), stored: s.blobs.readable(value)}
	d.Damage = Damage{
		ID: fmt.Sprintf("%x-%x", last.Seq, checksum(key, d.stored)), NetworkID: s.buffer.log.id, Buffer: s.buffer.name, To: last.Time,
	}
	records := s.codec.salvage(d.stored)
	if len(records) > 0 && records[len(records)-1].SortKey() == last {
		d.Part, d.From, d.substitute, d.Detail = IndexPart, records[0].Time, records, "a block's header or filters are damaged"
		return d
	}
	d.Part, d.foreign, d.Detail = BlockPart, len(records) > 0, "a block cannot be unpacked"
	_, h := s.arrivalOf(key)
	if b, err := s.codec.parseChecked(key, d.stored); h.count == 0 && err == nil {
		h = b.header
	}
	d.Records, d.From = h.count, h.first
	mark := d.gapMark()
	mark.Seq, mark.Imported = last.Seq, h.count > 0 && h.maxSeq == 0
	d.substitute = []Record{mark}
	return d
}

// salvage returns a block's records without relying on its header or filters, or nil if they are damaged too.
func (c codec) salvage(stored []byte) []Record {
	start := bytes.Index(stored, []byte(zstdMagic))
	if start < 0 {
		return nil
	}
	plain, err := c.decompressor.DecodeAll(stored[start:], nil)
	if err != nil {
		return nil
	}
	// With the wrong count, the columns do not end where the data does.
	room := make([]Record, blockRecords)
	for count := blockRecords; count > 0; count-- {
		if records, err := readColumns(plain, room[:count], nil); err == nil && slices.IsSortedFunc(records, bySortKey) {
			return records
		}
	}
	return nil
}

// arrivalOf returns the key of a block's entry in the arrivals table, and the header there. Both are zero if it has none.
func (s *bufferBlocks) arrivalOf(blockKey []byte) (found []byte, h header) {
	if s.arrivals == nil {
		return nil, h
	}
	_ = catchFaults(func() error {
		cursor := s.arrivals.Cursor()
		for key, value := cursor.Seek(s.arrivalKey(0)); found == nil && s.owns(key, 4+8); key, value = cursor.Next() {
			if a, ok := parseArrival(key, value); ok && bytes.Equal(a.block, blockKey) {
				found, h = bytes.Clone(key), a.header
			}
		}
		return nil
	})
	return found, h
}

// noteDamaged reports d, and keeps it for setAsideDamaged if the transaction can write.
func (s *bufferBlocks) noteDamaged(d damagedBlock) {
	s.buffer.log.store.reportDamage(d.Damage)
	if s.blocks.Writable() {
		s.damaged = append(s.damaged, d)
	}
}

// setAsideDamaged replaces the damaged blocks that were noted with their substitutes.
func (s *bufferBlocks) setAsideDamaged() error {
	damaged := s.damaged
	s.damaged = nil
	for i := range damaged {
		if err := s.setAside(&damaged[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *bufferBlocks) setAside(d *damagedBlock) (err error) {
	if d.Part == BlockPart {
		network := networkBucket(s.blocks.Tx(), d.NetworkID)
		err = put(network, asideTable, d.ID, append(d.encode(), d.stored...))
	}
	if key, _ := s.arrivalOf(d.key); key != nil {
		err = errors.Join(err, s.arrivals.Delete(key))
	}
	if d.stored != nil && !d.foreign {
		err = errors.Join(err, s.blobs.release(d.value))
	}
	return errors.Join(err, s.put(d.substitute), s.forgetSize())
}
