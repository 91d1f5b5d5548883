package storage

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// The kinds of journal entry, which each begins with, followed by its network.
const (
	putEntry = iota + 1
	deleteEntry
	recordEntry
)

func appendRowEntry(b []byte, r row, value []byte) []byte {
	kind := uint64(putEntry)
	if value == nil {
		kind = deleteEntry
	}
	return append(appendStrings(appendUints(b, kind, uint64(r.network)), string(r.table), r.key), value...)
}

func appendRecordEntry(b []byte, network NetworkID, r *Record, buffers []*Buffer) []byte {
	b = binary.AppendVarint(appendUints(b, recordEntry, uint64(network), uint64(r.Seq), r.flags()), int64(r.Time))
	b = appendStrings(b, r.ID, r.Tags, r.Line, r.Origin)
	for _, buffer := range buffers {
		b = appendStrings(b, buffer.name)
	}
	return b
}

// recover loads into memory the entries that the last process did not fold.
func (s *Store) recover() error {
	var folded uint64
	if err := s.view(func(tx *bolt.Tx) error {
		folded, _ = binary.Uvarint(tx.Bucket(metaBucket).Get(checkpointKey))
		return nil
	}); err != nil {
		return err
	}
	s.journal = &journal{dir: s.dir, unsynced: make(chan struct{}, 1), generation: folded + 1}
	if err := s.journal.removeThrough(folded); err != nil {
		return err
	}
	generations, err := s.journal.generations()
	if err != nil {
		return err
	}
	for _, generation := range generations {
		file, err := os.ReadFile(s.journal.path(generation))
		if err != nil {
			return err
		}
		if err := readEntries(file, s.applyEntry); err != nil {
			return err
		}
		s.journal.generation = generation + 1
		s.backlog += len(file)
		signal(s.wakeFolder)
	}
	return nil
}

func (s *Store) applyEntry(entry []byte) error {
	d := decoder{rest: entry}
	kind, network := d.uint(), NetworkID(d.uint())
	switch kind {
	case putEntry, deleteEntry:
		r := row{network, table(d.string()), d.string()}
		s.rows[r] = slices.Clone(d.rest)
		if kind == deleteEntry {
			s.rows[r] = nil
		}
	case recordEntry:
		r := Record{Seq: Seq(d.uint())}
		r.setFlags(d.uint())
		r.Time, r.ID, r.Tags, r.Line, r.Origin = Millis(d.int()), d.string(), d.string(), d.string(), d.string()
		log, err := s.Log(network)
		if errors.Is(err, ErrNotFound) {
			return nil // it was removed afterwards
		} else if err != nil {
			return err
		}
		for d.more() {
			if b := log.bufferFor(d.string()); r.Seq > b.last { // else a fold got that far
				log.add(b, &r)
			}
		}
	default:
		return ErrCorrupt
	}
	return d.err
}
