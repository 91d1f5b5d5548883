package storage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

const (
	// keptPrefix begins the name under which a damaged journal file is kept.
	keptPrefix = "damaged-"
	// maxEntrySize is well above a record with the names of MaxBuffers buffers.
	maxEntrySize = 1<<24 - 1
)

// entryAt returns the entry that file begins with, or nil if that is incomplete or fails its checksum.
func entryAt(file []byte) []byte {
	if len(file) < frameSize {
		return nil
	}
	size, rest := int64(binary.LittleEndian.Uint32(file)), file[frameSize:]
	if size == 0 || size > min(int64(len(rest)), maxEntrySize) || crc32.Checksum(rest[:size], castagnoli) != binary.LittleEndian.Uint32(file[4:]) {
		return nil
	}
	return rest[:size]
}

// isTorn reports whether the unreadable end of a file is what an interrupted write
// leaves: the start of an entry, and perhaps zeros where the rest was to go.
func isTorn(end []byte) bool {
	if written := bytes.TrimRight(end, "\x00"); len(end)-len(written) >= frameSize {
		end = written
	}
	if len(end) <= frameSize {
		return true
	}
	size, rest := int64(binary.LittleEndian.Uint32(end)), end[frameSize:]
	// If the checksum fits, the entry is whole and its length is damaged.
	return size > int64(len(rest)) && size <= maxEntrySize && crc32.Checksum(rest, castagnoli) != binary.LittleEndian.Uint32(end[4:])
}

// A journalLoss is a run of bytes in a journal file that holds no readable entry.
type journalLoss struct {
	file   string
	offset int
	bytes  []byte
	around *journalSummary
}

// A journalSummary describes the readable entries of a file.
type journalSummary struct {
	networks map[NetworkID]bool
	// oldest and newest are zero if it has no record.
	oldest, newest Millis
}

func (s *journalSummary) include(entry []byte) {
	d := decoder{rest: entry}
	kind := d.uint()
	s.networks[NetworkID(d.uint())] = true
	if kind == recordEntry {
		at := d.recordEntry().Time
		if s.oldest == 0 || at < s.oldest {
			s.oldest = at
		}
		s.newest = max(s.newest, at)
	}
}

// splitJournal passes each entry of a file to use, and each run of other bytes to skip. A torn last write goes to neither.
func splitJournal(file []byte, use func(offset int, entry []byte), skip func(offset int, bad []byte)) {
	for at := 0; at < len(file); {
		if entry := entryAt(file[at:]); entry != nil {
			use(at, entry)
			at += frameSize + len(entry)
			continue
		}
		start := at
		for at < len(file) && entryAt(file[at:]) == nil {
			at++
		}
		if at < len(file) || !isTorn(file[start:]) {
			skip(start, file[start:at])
		}
	}
}

// readJournal passes each readable entry of a file to apply, and returns what was lost.
func readJournal(name string, file []byte, apply func(entry []byte) error) (losses []journalLoss, err error) {
	around := &journalSummary{networks: map[NetworkID]bool{}}
	lose := func(offset int, bad []byte) { losses = append(losses, journalLoss{name, offset, bad, around}) }
	splitJournal(file, func(offset int, entry []byte) {
		if failure := apply(entry); errors.Is(failure, ErrCorrupt) {
			lose(offset, file[offset:offset+frameSize+len(entry)])
		} else if err == nil {
			err = failure
		}
	}, lose)
	if len(losses) > 0 {
		splitJournal(file, func(_ int, entry []byte) { around.include(entry) }, func(int, []byte) {})
	}
	return losses, err
}

// keepJournal gives a damaged journal file a second name, which no checkpoint deletes.
func keepJournal(path string, contents []byte) error {
	kept := filepath.Join(filepath.Dir(path), keptPrefix+filepath.Base(path))
	if err := os.Link(path, kept); err == nil || errors.Is(err, fs.ErrExist) { // a link needs no room
		return nil
	}
	err := WriteFile(kept, func(f *os.File) error {
		_, err := f.Write(contents)
		return err
	})
	if errors.Is(err, ErrExists) {
		return nil
	}
	return err
}

// describe says whose the lost entries were. Damaged bytes are believed only if they still read as one
// record for buffers that exist. Otherwise the loss may be that of any network with entries in the file.
func (l *journalLoss) describe(exists func(id NetworkID, buffer string) bool) (found []Damage) {
	loss := Damage{
		ID: fmt.Sprintf("%s-%d", l.file, l.offset), Part: JournalPart, From: l.around.oldest, To: l.around.newest,
		Detail: fmt.Sprintf("%d bytes at offset %d of %s cannot be read", len(l.bytes), l.offset, l.file),
	}
	d := decoder{rest: l.bytes}
	d.take(frameSize)
	kind, network, r := d.uint(), NetworkID(d.uint()), d.recordEntry()
	for kind == recordEntry && d.more() {
		one := loss
		one.NetworkID, one.Buffer, one.Records = network, d.string(), 1
		one.ID += fmt.Sprintf("-%d", len(found))
		// The time may be what is damaged, and must not put the gap mark far from its place.
		one.To = min(max(r.Time, loss.From), loss.To)
		one.From = one.To
		if found = append(found, one); !exists(network, one.Buffer) {
			d.fail()
		}
	}
	if d.err == nil && len(found) > 0 {
		return found
	}
	found = nil
	for _, loss.NetworkID = range slices.Sorted(maps.Keys(l.around.networks)) {
		found = append(found, loss)
	}
	if found == nil {
		return []Damage{loss}
	}
	return found
}

func (s *Store) findBuffer(id NetworkID, name string) *Buffer {
	l, err := s.Log(id)
	if err != nil {
		return nil
	}
	return l.Buffer(name)
}

func (s *Store) hasBuffer(id NetworkID, name string) bool { return s.findBuffer(id, name) != nil }

// reportJournalLosses also marks each gap.
func (s *Store) reportJournalLosses(losses []journalLoss) {
	for i := range losses {
		for _, d := range losses[i].describe(s.hasBuffer) {
			s.reportDamage(d)
			s.markGap(d)
		}
	}
}

// markGap appends the gap mark of d, unless its network is removed or unreadable.
func (s *Store) markGap(d Damage) {
	l, err := s.Log(d.NetworkID)
	if err != nil {
		return
	}
	mark := d.gapMark()
	if mark.Time == 0 {
		_, mark.Time = l.Head()
	}
	if b := l.Buffer(d.markedBuffer()); b != nil {
		// After a second crash, the same file is read again. If the buffer is unreadable, two marks are better than none.
		if _, marked, _ := b.Locate(mark.ID); marked {
			return
		}
	}
	l.Append(&mark, d.markedBuffer())
}
