package storage

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"sync"

	bolt "go.etcd.io/bbolt"
)

// compactStep is how many bytes one transaction of a compaction copies.
const compactStep = 16 << 20

// A backup is the database, the backlog as journal entries, and a trailer: the
// database's size, a checksum of all so far, and backupMark.
const (
	backupMark  = "sluicebk"
	sealSize    = 4 + 8
	trailerSize = 8 + sealSize
)

// Backup writes a copy of everything stored so far, which [Restore] takes. It
// writes nothing in the data folder, so it works when that disk is full.
func (s *Store) Backup(w io.Writer) error {
	// No fold may come between taking the backlog and starting the transaction.
	s.writing.Lock()
	release := sync.OnceFunc(s.writing.Unlock)
	defer release()
	s.mu.Lock()
	backlog := s.unfolded()
	backlog.rows = maps.Clone(backlog.rows)
	s.mu.Unlock()

	sum := crc32.New(castagnoli)
	out := bufio.NewWriter(io.MultiWriter(w, sum))
	var size int64
	if err := s.view(func(tx *bolt.Tx) (err error) {
		release()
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
	_, err := w.Write(append(binary.LittleEndian.AppendUint32(nil, sum.Sum32()), backupMark...))
	return err
}

// writeEntries writes f as a journal would have it. Any error is left for out's Flush.
func (f *fold) writeEntries(out *bufio.Writer) {
	write := func(encode func([]byte) []byte) { _, _ = out.Write(appendFramed(out.AvailableBuffer(), encode)) }
	for r, value := range f.rows {
		write(func(b []byte) []byte { return appendRowEntry(b, r, value) })
	}
	for _, t := range f.tails {
		for i := range t.records {
			write(func(b []byte) []byte {
				return appendRecordEntry(b, t.buffer.log.id, &t.records[i], []*Buffer{t.buffer})
			})
		}
	}
}

// Restore makes dir, which must hold no data, a data folder with the contents of a backup.
func Restore(dir string, backup io.Reader) error {
	if err := makePrivate(dir); err != nil {
		return err
	}
	path := filepath.Join(dir, fileName)
	generations, _ := (&journal{dir: dir}).generations()
	if _, err := os.Stat(path); err == nil || len(generations) > 0 {
		return fmt.Errorf("%s already holds data; move it away, or choose another folder with --data", dir)
	}
	codec, err := newCodec()
	if err != nil {
		return err
	}
	return WriteFile(path, func(f *os.File) error {
		size, err := io.Copy(f, backup)
		if err != nil {
			return err
		}
		entries, err := unpack(f, size)
		if err == nil {
			err = verify(f.Name(), codec)
		}
		if err != nil {
			return fmt.Errorf("this is not a whole backup that can be restored: %w", err)
		}
		return foldInto(f.Name(), codec, entries)
	})
}

// unpack checks a backup's trailer, cuts the file down to its database, and returns its journal entries.
func unpack(f *os.File, size int64) ([]byte, error) {
	if size == 0 {
		return nil, errors.New("it is empty")
	}
	var trailer [trailerSize]byte
	end := size - trailerSize
	if _, err := f.ReadAt(trailer[:], max(end, 0)); err != nil || string(trailer[trailerSize-len(backupMark):]) != backupMark {
		return nil, errors.New("it is cut short, or was not made by 'sluice backup'")
	}
	sum := crc32.New(castagnoli)
	if _, err := io.Copy(sum, io.NewSectionReader(f, 0, size-sealSize)); err != nil {
		return nil, err
	}
	database := int64(binary.LittleEndian.Uint64(trailer[:]))
	if sum.Sum32() != binary.LittleEndian.Uint32(trailer[trailerSize-sealSize:]) || database <= 0 || database > end {
		return nil, errors.New("it has been damaged since it was made")
	}
	entries := make([]byte, end-database)
	if _, err := f.ReadAt(entries, database); err != nil {
		return nil, err
	}
	return entries, f.Truncate(database)
}

// verify finds damage that a database already had when it was copied.
func verify(path string, c codec) error {
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	defer db.Close()
	// Reading a page beyond the end of the file would crash, so the size comes first.
	if err := db.View(func(tx *bolt.Tx) error {
		if tx.Size() > sizeOf(path) {
			return errors.New("it is cut short")
		}
		var first error
		for err := range tx.Check() {
			first = cmp.Or(first, err)
		}
		return first
	}); err != nil {
		return err
	}
	if found, err := formatOf(db); err != nil || found == 0 {
		return cmp.Or(err, errors.New("it is some other program's database"))
	}
	return db.View(c.openEveryBlock)
}

func (c codec) openEveryBlock(tx *bolt.Tx) error {
	networks := tx.Bucket(networksBucket)
	if networks == nil {
		return ErrCorrupt
	}
	var opened []Record
	return networks.ForEachBucket(func(id []byte) error {
		network := networks.Bucket(id)
		blocks := network.Bucket([]byte(blocksTable))
		large := heap{network.Bucket([]byte(partialTable)), network.Bucket([]byte(fullTable))}
		if blocks == nil {
			return nil
		}
		return blocks.ForEach(func(_, value []byte) error {
			b, err := c.parse(large.resolve(value))
			if err == nil {
				opened, err = b.open(opened)
			}
			return err
		})
	})
}

// foldInto commits journal entries to a database that no Store has open.
func foldInto(path string, c codec, entries []byte) error {
	db, err := openDatabase(path)
	if err != nil {
		return err
	}
	s := &Store{db: db, codec: c, logs: map[NetworkID]*Log{}, rows: map[row][]byte{}}
	if err = readEntries(entries, s.replay); err == nil {
		f := s.unfolded()
		err = f.commit(db)
	}
	return errors.Join(err, db.Close())
}

// WriteFile makes a new file, for its owner alone, that appears whole and
// durable or not at all. It does not replace one that exists.
func WriteFile(path string, fill func(*os.File) error) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s %w; choose another name", path, ErrExists)
	}
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if err := errors.Join(fill(f), f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), path); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

// Compact rewrites the database without its free space, which also erases the
// last traces of what was deleted. Reading and appending go on meanwhile. It
// returns the file's size before and after.
func (s *Store) Compact() (before, after int64, err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.stall(1)
	defer s.stall(-1)
	if err := s.foldLocked(); err != nil {
		return 0, 0, err
	}
	path := filepath.Join(s.dir, fileName)
	temp := path + ".compacting"
	_ = os.Remove(temp) // a crash may have left one
	fresh, err := openBolt(temp)
	if err != nil {
		return 0, 0, err
	}
	before = sizeOf(path)
	if err = bolt.Compact(fresh, s.db, compactStep); err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		return 0, 0, errors.Join(err, fresh.Close(), os.Remove(temp))
	}
	s.swapping.Lock()
	old := s.db
	s.db = fresh
	s.swapping.Unlock()
	return before, sizeOf(path), errors.Join(syncDir(s.dir), old.Close())
}

func sizeOf(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}
