package storage

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"maps"

	bolt "go.etcd.io/bbolt"
)

// A backup is the database, the backlog as journal entries, and a trailer: the
// database's size, a checksum of all so far, and backupMagic. Any uploads follow: see [writeArchive].
const (
	backupMagic          = "sluicebk"
	checksumAndMagicSize = 4 + 8
	trailerSize          = 8 + checksumAndMagicSize
)

// Backup writes a copy of everything stored so far, which [Restore] takes. It
// writes nothing in the data folder, so it works when that disk is full.
// If Restore would refuse the copy, Backup fails before it writes anything.
func (s *Store) Backup(w io.Writer) error {
	var backlog checkpoint
	takeBacklog := func() {
		s.backlog.mu.Lock()
		defer s.backlog.mu.Unlock()
		backlog = s.backlog.snapshot()
		backlog.rows = maps.Clone(backlog.rows)
	}
	sum := crc32.New(castagnoli)
	var written byteCounter
	out := bufio.NewWriter(io.MultiWriter(w, sum, &written))
	var size int64
	var uploads []Upload
	if err := s.db.longView(takeBacklog, func(tx *bolt.Tx) (err error) {
		if err := checkRestorable(tx); err != nil {
			return withRemedy(fmt.Errorf("a backup could not be restored, because %w", err))
		}
		uploads = listUploads(tx)
		size, err = tx.WriteTo(out)
		return err
	}); err != nil {
		return err
	}
	backlog.writeEntries(out)
	_, _ = out.Write(binary.LittleEndian.AppendUint64(nil, uint64(size)))
	if err := out.Flush(); err != nil {
		return err
	}
	if _, err := w.Write(append(binary.LittleEndian.AppendUint32(nil, sum.Sum32()), backupMagic...)); err != nil {
		return err
	}
	return writeArchive(w, int64(written)+checksumAndMagicSize, uploadsIn(s.dir), uploads)
}

type byteCounter int64

func (c *byteCounter) Write(p []byte) (int, error) {
	*c += byteCounter(len(p))
	return len(p), nil
}

// writeEntries writes c as a journal would have it. Any error is left for out's Flush.
func (c *checkpoint) writeEntries(out *bufio.Writer) {
	write := func(encode func([]byte) []byte) { _, _ = out.Write(appendFramed(out.AvailableBuffer(), encode)) }
	for r, value := range c.rows {
		write(func(b []byte) []byte { return appendRowEntry(b, r, value) })
	}
	for _, t := range c.tails {
		for i := range t.records {
			write(func(b []byte) []byte {
				return appendRecordEntry(b, t.buffer.log.id, &t.records[i], []*Buffer{t.buffer})
			})
		}
	}
}
