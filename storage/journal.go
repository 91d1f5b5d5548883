package storage

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	journalPrefix = "journal-"
	// frameSize is the size of the length and the checksum before each entry.
	frameSize = 8
	// keptJournalBuffer is the size of the largest buffer that is reused after a write.
	keptJournalBuffer = 256 << 10

	// A disk that had failed must take a file of probeSize to count as having room.
	probeName = journalPrefix + "probe"
	probeSize = 256 << 10
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A journal is a series of files of checksummed entries. Each file is called a generation. A
// checkpoint ends the current one, and deletes it once bbolt holds its entries.
type journal struct {
	dir string
	// unsynced is signalled by each entry.
	unsynced chan struct{}

	// mu guards pending. Nothing waits while holding it.
	mu      sync.Mutex
	pending []byte
	// added and written count entries, so that a flush with nothing to do takes no lock.
	added, written atomic.Uint64
	// incomplete is the last generation that failed to store an entry, or zero once bbolt holds all such entries.
	incomplete atomic.Uint64

	// writing guards the rest.
	writing    sync.Mutex
	spare      []byte
	generation uint64
	file       *os.File // nil until the generation has an entry
	dirSynced  bool     // the file's name is durable
	// abandoned is set after a failed write, because nothing after that in the file could be read back.
	abandoned bool
}

// add appends the entry that encode appends to its argument.
func (j *journal) add(encode func([]byte) []byte) (size int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	start := len(j.pending)
	j.pending = appendFramed(j.pending, encode)
	j.added.Add(1)
	signal(j.unsynced)
	return len(j.pending) - start - frameSize
}

// appendFramed appends an entry behind its length and checksum.
func appendFramed(b []byte, encode func([]byte) []byte) []byte {
	start := len(b)
	b = encode(append(b, make([]byte, frameSize)...))
	entry := b[start+frameSize:]
	binary.LittleEndian.PutUint32(b[start:], uint32(len(entry)))
	binary.LittleEndian.PutUint32(b[start+4:], crc32.Checksum(entry, castagnoli))
	return b
}

// flush hands the pending entries to the operating system.
func (j *journal) flush() error {
	if j.written.Load() == j.added.Load() {
		return nil
	}
	j.writing.Lock()
	defer j.writing.Unlock()
	return j.write(j.take())
}

// take returns the pending entries and the count of all so far. The caller holds j.writing.
func (j *journal) take() ([]byte, uint64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	entries := j.pending
	j.pending, j.spare = j.spare[:0], nil
	return entries, j.added.Load()
}

// write writes the entries that take returned. The caller holds j.writing.
func (j *journal) write(entries []byte, count uint64) (err error) {
	defer j.written.Store(count)
	if cap(entries) <= keptJournalBuffer {
		j.spare = entries
	}
	if len(entries) == 0 || j.abandoned {
		return nil
	}
	if j.file == nil {
		j.file, err = os.OpenFile(j.path(j.generation), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	}
	if err == nil {
		_, err = j.file.Write(entries)
	}
	if err != nil {
		j.abandon()
	}
	return err
}

// abandon stops writing to the current generation, and removes its file if that is empty. The
// caller holds j.writing.
func (j *journal) abandon() {
	j.abandoned = true
	j.markIncomplete(j.generation)
	if path := j.path(j.generation); j.file != nil && sizeOf(path) == 0 {
		_, _ = j.file.Close(), os.Remove(path) // the next successful checkpoint removes it if this fails
		j.file = nil
	}
}

// markIncomplete notes that some entry of a generation may not be on the disk.
func (j *journal) markIncomplete(generation uint64) {
	for last := j.incomplete.Load(); last < generation && !j.incomplete.CompareAndSwap(last, generation); {
		last = j.incomplete.Load()
	}
}

// complete reports whether every entry that was flushed is in a file or in bbolt.
func (j *journal) complete() bool { return j.incomplete.Load() == 0 }

// probe checks that the disk has room for a new file.
func (j *journal) probe() error {
	path := filepath.Join(j.dir, probeName)
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(make([]byte, probeSize))
	return errors.Join(err, f.Sync(), f.Close(), os.Remove(path))
}

// sync makes what is written durable, without holding up further writes.
func (j *journal) sync() error {
	j.writing.Lock()
	file, dirSynced, generation := j.file, j.dirSynced, j.generation
	j.dirSynced = file != nil
	j.writing.Unlock()
	if file == nil {
		return nil
	}
	err := file.Sync()
	if errors.Is(err, fs.ErrClosed) {
		return nil // its generation has ended, and the checkpoint syncs the file
	}
	if err == nil && !dirSynced {
		err = syncDir(j.dir)
	}
	if err != nil {
		j.markIncomplete(generation)
	}
	return err
}

// rotate ends the current generation, and returns its number and its file. It calls snapshot
// with no write under way. The generation ends at the moment when snapshot calls takeEntries.
func (j *journal) rotate(snapshot func(takeEntries func())) (ended uint64, file *os.File, err error) {
	j.writing.Lock()
	defer j.writing.Unlock()
	var entries []byte
	var count uint64
	snapshot(func() { entries, count = j.take() })
	err = j.write(entries, count)
	ended, file = j.generation, j.file
	j.generation, j.file, j.dirSynced, j.abandoned = ended+1, nil, false, false
	return ended, file, err
}

func (j *journal) close() error {
	err := errors.Join(j.flush(), j.sync())
	if j.file != nil {
		err = errors.Join(err, j.file.Close())
	}
	return err
}

func (j *journal) path(generation uint64) string {
	return filepath.Join(j.dir, fmt.Sprintf("%s%08d", journalPrefix, generation))
}

// generations lists the files that exist, oldest first.
func (j *journal) generations() ([]uint64, error) {
	files, err := os.ReadDir(j.dir)
	var generations []uint64
	for _, file := range files {
		if digits, ok := strings.CutPrefix(file.Name(), journalPrefix); ok {
			if n, err := strconv.ParseUint(digits, 10, 64); err == nil {
				generations = append(generations, n)
			}
		}
	}
	slices.Sort(generations)
	return generations, err
}

// removeThrough deletes the files up to and including a generation, which bbolt holds.
func (j *journal) removeThrough(last uint64) error {
	if lacking := j.incomplete.Load(); lacking <= last {
		j.incomplete.CompareAndSwap(lacking, 0)
	}
	generations, err := j.generations()
	for _, generation := range generations {
		if generation <= last {
			err = errors.Join(err, os.Remove(j.path(generation)))
		}
	}
	return err
}
