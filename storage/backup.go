package storage

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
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
	view := func(read func(*bolt.Tx) error) error {
		return s.db.longView(func() { backlog = s.backlog.clone() }, read)
	}
	return writeBackup(w, view, &backlog, uploadsIn(s.dir))
}

// clone returns a snapshot that later writes do not change.
func (b *backlog) clone() checkpoint {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.snapshot()
	c.rows = maps.Clone(c.rows)
	return c
}

// writeBackup writes the database that view reads, and then backlog, which view may fill in.
func writeBackup(w io.Writer, view func(func(*bolt.Tx) error) error, backlog *checkpoint, files fs.FS) error {
	sum := crc32.New(castagnoli)
	var written byteCounter
	out := bufio.NewWriter(io.MultiWriter(w, sum, &written))
	var size int64
	var uploads []Upload
	if err := view(func(tx *bolt.Tx) (err error) {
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
	return writeArchive(w, int64(written)+checksumAndMagicSize, files, uploads)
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
