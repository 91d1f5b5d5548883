package storage

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
)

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
		return commitEntries(f.Name(), codec, entries)
	})
}

// unpack checks a backup's trailer, cuts the file down to its database, and returns its journal entries.
func unpack(f *os.File, size int64) ([]byte, error) {
	if size == 0 {
		return nil, errors.New("it is empty")
	}
	var trailer [trailerSize]byte
	end := size - trailerSize
	if _, err := f.ReadAt(trailer[:], max(end, 0)); err != nil || string(trailer[trailerSize-len(backupMagic):]) != backupMagic {
		return nil, errors.New("it is cut short, or was not made by 'sluice backup'")
	}
	sum := crc32.New(castagnoli)
	if _, err := io.Copy(sum, io.NewSectionReader(f, 0, size-checksumAndMagicSize)); err != nil {
		return nil, err
	}
	database := int64(binary.LittleEndian.Uint64(trailer[:]))
	if sum.Sum32() != binary.LittleEndian.Uint32(trailer[trailerSize-checksumAndMagicSize:]) || database <= 0 || database > end {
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
		blobs := blobStore{network.Bucket([]byte(partialTable)), network.Bucket([]byte(fullTable))}
		if blocks == nil {
			return nil
		}
		return blocks.ForEach(func(_, value []byte) error {
			b, err := c.parse(blobs.resolve(value))
			if err == nil {
				opened, err = b.open(opened)
			}
			return err
		})
	})
}

// commitEntries commits journal entries to a database that no Store has open.
func commitEntries(path string, c codec, entries []byte) error {
	db, _, err := openDatabase(path)
	if err != nil {
		return err
	}
	s := newStore(filepath.Dir(path), db, c)
	if _, err = readJournal("", entries, s.applyEntry); err == nil {
		all := s.backlog.snapshot()
		err = all.commit(db)
	}
	return errors.Join(err, db.Close())
}
