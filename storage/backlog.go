package storage

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	// A checkpoint rewrites at least a page for each buffer that it touches, so it
	// waits for a backlog of checkpointPerBuffer for each, within these bounds.
	minCheckpoint       = 512 << 10
	maxCheckpoint       = 4 << 20
	checkpointPerBuffer = 2 << 10
	// It also rewrites several pages for each network, so a large host waits for that
	// much from each of them, up to maxHostCheckpoint.
	maxHostCheckpoint = 32 << 20
)

// A backlog holds in memory the writes that are in the journal and not yet in bbolt.
type backlog struct {
	journal *journal
	// wake tells the writer to check whether a checkpoint is due.
	wake chan struct{}
	// behind is what isBehind last was, for a check that takes no lock.
	behind atomic.Bool

	// mu guards the fields below, and those of every Log and Buffer. Nothing waits while holding it.
	mu         sync.Mutex
	rows       map[row][]byte    // a nil value deletes the row
	committing map[row][]byte    // the rows that a running checkpoint has taken
	dirty      []*Buffer         // the buffers that have a tail
	size       int               // in bytes
	shares     map[NetworkID]int // how much of size each network has added
	dropped    map[NetworkID]*Dropped

	shrunk sync.Cond // signalled when throttle may be able to return
	// suspended counts the operations, such as a compaction, that hold checkpoints up for too long to wait.
	suspended int
	// writeErr is set while the disk is failing.
	writeErr error
}

func newBacklog() *backlog {
	b := &backlog{rows: map[row][]byte{}, shares: map[NetworkID]int{}, dropped: map[NetworkID]*Dropped{}, wake: make(chan struct{}, 1)}
	b.shrunk.L = &b.mu
	return b
}

// queue writes a row, or deletes it if value is nil. Only the last write to a row reaches bbolt.
func (b *backlog) queue(r row, value []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, queued := b.rows[r]; !queued && b.mustDrop(r.network) {
		b.droppedBy(r.network).Changes++
		return
	}
	b.rows[r] = value
	b.grow(r.network, b.journal.add(func(entry []byte) []byte { return appendRowEntry(entry, r, value) }))
}

// queuedRows returns the writes to one table, by key.
func (b *backlog) queuedRows(id NetworkID, t table) map[string][]byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	rows := map[string][]byte{}
	for _, queued := range []map[row][]byte{b.committing, b.rows} {
		for r, value := range queued {
			if r.network == id && r.table == t {
				rows[r.key] = value
			}
		}
	}
	return rows
}

// checkpointSize returns the size at which a checkpoint is due. The caller holds b.mu.
func (b *backlog) checkpointSize() int {
	return max(min(len(b.dirty)*checkpointPerBuffer, maxCheckpoint), min(len(b.shares)*checkpointPerBuffer, maxHostCheckpoint), minCheckpoint)
}

// grow adds the size of a network's entry. The caller holds b.mu.
func (b *backlog) grow(id NetworkID, size int) {
	before, limit := b.size, b.checkpointSize()
	b.size += size
	b.shares[id] += size
	if b.size > 2*limit {
		b.behind.Store(true)
	}
	if before == 0 || before < limit && b.size >= limit {
		signal(b.wake)
	}
}

// snapshot returns the backlog as a checkpoint that shares b.rows. The caller
// holds b.mu and the database's write lock.
func (b *backlog) snapshot() checkpoint {
	c := checkpoint{size: b.size, shares: maps.Clone(b.shares), rows: b.rows}
	for _, buffer := range b.dirty {
		c.tails = append(c.tails, bufferTail{buffer, buffer.summary, buffer.tail})
	}
	return c
}

// finishCheckpoint drops from memory what c has committed. If c failed part of
// the way, its rows go back in the queue.
func (b *backlog) finishCheckpoint(c *checkpoint, succeeded bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, t := range c.tails[:c.committed] {
		t.buffer.tail = append([]Record(nil), t.buffer.tail[len(t.records):]...)
	}
	b.dirty = slices.DeleteFunc(b.dirty, func(buffer *Buffer) bool { return len(buffer.tail) == 0 })
	b.committing = nil
	if !succeeded {
		maps.Copy(c.rows, b.rows)
		b.rows = c.rows
		return
	}
	b.size -= c.size
	for id, size := range c.shares {
		if b.shares[id] -= size; b.shares[id] == 0 {
			delete(b.shares, id)
		}
	}
	b.behind.Store(b.isBehind())
	b.shrunk.Broadcast()
}

// signal wakes the goroutine that waits on c, without waiting for it.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
