package storage

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"example.com/sluice/ircstate"
)

const (
	// ServerBuffer holds what belongs to no conversation.
	ServerBuffer = "*"

	// MaxBuffers bounds the buffers of one network. Messages for further ones go to [ServerBuffer].
	MaxBuffers = 100_000
)

// A Log is the history of one network: its records in arrival order, grouped into buffers.
type Log struct {
	store *Store
	id    NetworkID

	head    Seq
	newest  Millis
	buffers []*Buffer
	// removedID is the highest id of a removed buffer. It is not reused, since a reader may still hold that buffer.
	removedID uint32
	// Buffers are indexed by the ASCII case mapping, which every server includes, and again by the
	// network's own, which is known only while it is connected.
	byASCII, byMapping map[string]*Buffer
	mapping            ircstate.CaseMapping
}

// A Buffer is a channel or a private conversation in a [Log].
type Buffer struct {
	log  *Log
	id   uint32
	name string

	summary
	// tail holds the records that no checkpoint has committed, in arrival order. Its elements never change.
	tail []Record
}

// A summary is what is known of a buffer without reading it.
type summary struct {
	last Seq
	// newest and lastChat are the times of the latest record, and of the latest Chat.
	newest, lastChat Millis
}

// Name returns the buffer's name as it was first spelt.
func (b *Buffer) Name() string { return b.name }

// Times returns the time of the buffer's latest record, and of its latest [Chat]. Zero means none.
func (b *Buffer) Times() (newest, lastChat Millis) {
	b.log.store.backlog.mu.Lock()
	defer b.log.store.backlog.mu.Unlock()
	return b.newest, b.lastChat
}

// Last returns the highest Seq in the buffer.
func (b *Buffer) Last() Seq {
	b.log.store.backlog.mu.Lock()
	defer b.log.store.backlog.mu.Unlock()
	return b.last
}

func (b *Buffer) key() []byte { return binary.BigEndian.AppendUint32(make([]byte, 0, 20), b.id) }

// Log returns the history of a network.
func (s *Store) Log(id NetworkID) (*Log, error) {
	s.backlog.mu.Lock()
	l := s.logs[id]
	s.backlog.mu.Unlock()
	if l != nil {
		return l, nil
	}
	l = &Log{store: s, id: id, head: s.firstSeq, byASCII: map[string]*Buffer{}, mapping: ircstate.ASCII}
	if err := s.db.view(l.load); err != nil {
		return nil, err
	}
	s.backlog.mu.Lock()
	defer s.backlog.mu.Unlock()
	if s.logs[id] == nil {
		s.logs[id] = l
	}
	return s.logs[id], nil
}

func (l *Log) load(tx *bolt.Tx) error {
	if networkBucket(tx, l.id) == nil {
		return fmt.Errorf("network %d %w", l.id, ErrNotFound)
	}
	l.head = max(l.head, removedIn(tx, l.id))
	buffers := tableOf(tx, l.id, buffersTable)
	if buffers == nil {
		return nil
	}
	return buffers.ForEach(func(key, value []byte) error {
		d := decoder{rest: value}
		found := d.summary()
		if d.err != nil || len(key) != 4 {
			return fmt.Errorf("%w in the list of buffers", ErrCorrupt)
		}
		b := l.create(string(d.rest))
		b.id, b.summary = binary.BigEndian.Uint32(key), found
		l.head, l.newest = max(l.head, b.last), max(l.newest, b.newest)
		return nil
	})
}

// encode returns the row of a buffer.
func (s summary) encode(name string) []byte {
	return append(binary.AppendVarint(binary.AppendVarint(appendUints(nil, uint64(s.last)), int64(s.newest)), int64(s.lastChat)), name...)
}

func (d *decoder) summary() summary { return summary{Seq(d.uint()), Millis(d.int()), Millis(d.int())} }

// Append adds r to the named buffers as one record. It sets r.Seq, and r.ID if that is empty.
// If the disk is failing and the backlog is full, r is only counted: see [Log.TakeDropped].
func (l *Log) Append(r *Record, names ...string) {
	s := l.store
	s.backlog.mu.Lock()
	defer s.backlog.mu.Unlock()
	r.Seq = l.head + 1
	if r.ID == "" {
		r.ID = l.idFor(r.Seq)
	}
	l.head = r.Seq
	if s.backlog.mustDrop(l.id) {
		if !r.Imported { // the import fails, and can be repeated
			l.countDropped(names)
		}
		return
	}
	var few [8]*Buffer
	buffers := few[:0]
	for _, name := range names {
		if b := l.bufferFor(name); b.last != r.Seq {
			l.add(b, r)
			buffers = append(buffers, b)
		}
	}
	const recordSize = 96 // of a Record, which each further buffer has a copy of
	size := s.backlog.journal.add(func(b []byte) []byte { return appendRecordEntry(b, l.id, r, buffers) })
	s.backlog.grow(l.id, size+(len(buffers)-1)*recordSize)
}

const madeUpPrefix = "s"

// idFor returns the id that is made up for a record that came without one.
func (l *Log) idFor(seq Seq) string {
	return madeUpPrefix + strconv.FormatUint(uint64(seq), 36) + "-" + strconv.FormatUint(uint64(l.id), 36)
}

func (l *Log) add(b *Buffer, r *Record) {
	if len(b.tail) == 0 {
		l.store.backlog.dirty = append(l.store.backlog.dirty, b)
	}
	b.tail, b.last = append(b.tail, *r), r.Seq
	b.include(r)
	l.head, l.newest = max(l.head, r.Seq), max(l.newest, b.newest)
}

// include advances the summary's times to those of r.
func (s *summary) include(r *Record) {
	// A log that was imported in the wrong zone must not make live records sort after its future.
	if !r.Imported || r.Time <= At(time.Now()) {
		s.newest = max(s.newest, r.Time)
	}
	if r.Kind == Chat {
		s.lastChat = max(s.lastChat, r.Time)
	}
}

func (l *Log) find(name string) *Buffer {
	if b := l.byASCII[ircstate.ASCII.Fold(name)]; b != nil || l.byMapping == nil {
		return b
	}
	return l.byMapping[l.mapping.Fold(name)]
}

func (l *Log) bufferFor(name string) *Buffer {
	if b := l.find(name); b != nil {
		return b
	}
	if len(l.buffers) >= MaxBuffers && name != ServerBuffer {
		return l.bufferFor(ServerBuffer)
	}
	return l.create(strings.Clone(name))
}

func (l *Log) create(name string) *Buffer {
	b := &Buffer{log: l, id: l.removedID + 1, name: name}
	if n := len(l.buffers); n > 0 {
		b.id = max(b.id, l.buffers[n-1].id+1)
	}
	l.buffers, l.byASCII[ircstate.ASCII.Fold(name)] = append(l.buffers, b), b
	if l.byMapping != nil {
		l.byMapping[l.mapping.Fold(name)] = b
	}
	return b
}

// SetCaseMapping sets the server's rule for which names are the same buffer.
func (l *Log) SetCaseMapping(mapping ircstate.CaseMapping) {
	l.store.backlog.mu.Lock()
	defer l.store.backlog.mu.Unlock()
	if mapping == l.mapping {
		return
	}
	l.mapping, l.byMapping = mapping, map[string]*Buffer{}
	for _, b := range l.buffers {
		l.byMapping[mapping.Fold(b.name)] = b
	}
}

// Buffer returns the buffer of that name, or nil if there is none.
func (l *Log) Buffer(name string) *Buffer {
	l.store.backlog.mu.Lock()
	defer l.store.backlog.mu.Unlock()
	return l.find(name)
}

// Buffers returns the buffers that have had a record after since, oldest first.
func (l *Log) Buffers(since Seq) []*Buffer {
	l.store.backlog.mu.Lock()
	defer l.store.backlog.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.buffers), func(b *Buffer) bool { return b.last <= since })
}

// Head returns the latest Seq, and the latest time of any record. No record has a higher Seq,
// and those appended afterwards count up from it by one.
func (l *Log) Head() (Seq, Millis) {
	l.store.backlog.mu.Lock()
	defer l.store.backlog.mu.Unlock()
	return l.head, l.newest
}
