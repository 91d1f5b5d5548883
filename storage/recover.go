package storage

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// The kinds of journal entry. An entry begins with its kind and its network.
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

// recoverJournal opens the journal, and loads into the backlog the entries that no checkpoint has committed.
func (s *Store) recoverJournal() error {
	var committed uint64
	if err := s.db.view(func(tx *bolt.Tx) error {
		committed, _ = binary.Uvarint(tx.Bucket(metaBucket).Get(checkpointKey))
		return nil
	}); err != nil {
		return err
	}
	j := &journal{dir: s.dir, unsynced: make(chan struct{}, 1), generation: committed + 1}
	s.backlog.journal = j
	if err := j.removeThrough(committed); err != nil {
		return err
	}
	generations, err := j.generations()
	if err != nil {
		return err
	}
	for _, generation := range generations {
		file, err := os.ReadFile(j.path(generation))
		if err != nil {
			return err
		}
		if err := readEntries(file, s.applyEntry); err != nil {
			return err
		}
		j.generation = generation + 1
		s.backlog.size += len(file)
		signal(s.backlog.wake)
	}
	return nil
}

func (s *Store) applyEntry(entry []byte) error {
	d := decoder{rest: entry}
	kind, network := d.uint(), NetworkID(d.uint())
	switch kind {
	case putEntry, deleteEntry:
		r := row{network, table(d.string()), d.string()}
		s.backlog.rows[r] = slices.Clone(d.rest)
		if kind == deleteEntry {
			s.backlog.rows[r] = nil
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
			if b := log.bufferFor(d.string()); r.Seq > b.last { // otherwise a checkpoint has committed it
				log.add(b, &r)
			}
		}
	default:
		return ErrCorrupt
	}
	return d.err
}
