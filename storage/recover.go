package storage

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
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
	var losses []journalLoss
	for _, generation := range generations {
		path := j.path(generation)
		file, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		lost, err := readJournal(filepath.Base(path), file, s.applyEntry)
		if err == nil && len(lost) > 0 {
			err = keepJournal(path, file)
		}
		if err != nil {
			return err
		}
		losses = append(losses, lost...)
		j.generation = generation + 1
		s.backlog.size += len(file)
		signal(s.backlog.wake)
	}
	// Gap marks are new records, so they wait until every number that is in use is known.
	if err := s.skipPastPositions(); err != nil {
		return err
	}
	s.reportJournalLosses(losses)
	return nil
}

// skipPastPositions keeps new sequence numbers above every position. After a run that stored
// nothing, a position is the only trace of that run's numbers, and the clock may since have been set back.
func (s *Store) skipPastPositions() error {
	const implausible = 1 << 62 // damage, which must not use up the numbers of every network
	err := s.scanAll(positionsTable, func(_ row, d *decoder) {
		if seq := Seq(d.uint()); seq < implausible {
			s.firstSeq = max(s.firstSeq, seq)
		}
	})
	for _, l := range s.logs {
		l.head = max(l.head, s.firstSeq)
	}
	return err
}

// scanAll reads one table of every network, in no order. It is for a store that nothing else uses yet.
func (s *Store) scanAll(t table, read func(row, *decoder)) error {
	for r, value := range s.backlog.rows {
		if r.table == t && value != nil {
			read(r, &decoder{rest: value})
		}
	}
	return s.db.view(func(tx *bolt.Tx) error {
		for _, id := range networkIDs(tx) {
			s.eachRow(tx, id, t, func(key, value []byte) {
				r := row{id, t, string(key)}
				if _, queued := s.backlog.rows[r]; !queued {
					read(r, &decoder{rest: value})
				}
			})
		}
		return nil
	})
}

func networkIDs(tx *bolt.Tx) (ids []NetworkID) {
	cursor := tx.Bucket(networksBucket).Cursor()
	for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
		if len(key) == 8 && value == nil {
			ids = append(ids, NetworkID(binary.BigEndian.Uint64(key)))
		}
	}
	return ids
}

// recordEntry reads what follows the kind and the network, up to the names of the buffers.
func (d *decoder) recordEntry() Record {
	r := Record{Seq: Seq(d.uint())}
	r.setFlags(d.uint())
	r.Time, r.ID, r.Tags, r.Line, r.Origin = Millis(d.int()), d.string(), d.string(), d.string(), d.string()
	return r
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
		r := d.recordEntry()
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
