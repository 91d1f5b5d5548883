package storage

// Dropped counts what a network could not store, because the disk was failing and the backlog was full.
type Dropped struct {
	Records int
	// Buffers counts the records that each buffer lacks, by its name.
	Buffers map[string]int
	// Changes counts other writes, such as positions and notices.
	Changes int
}

// TakeDropped returns what has been dropped since the last call.
func (l *Log) TakeDropped() Dropped {
	b := l.store.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	defer delete(b.dropped, l.id)
	return *b.droppedBy(l.id)
}

// mustDrop reports whether a network's write can be neither kept nor made to wait. The caller holds b.mu.
func (b *backlog) mustDrop(id NetworkID) bool { return b.writeErr != nil && b.isFull(id) }

// droppedBy returns a network's counts. The caller holds b.mu.
func (b *backlog) droppedBy(id NetworkID) *Dropped {
	if b.dropped[id] == nil {
		b.dropped[id] = &Dropped{Buffers: map[string]int{}}
	}
	return b.dropped[id]
}

// countDropped counts a record of the named buffers. The caller holds the backlog's lock.
func (l *Log) countDropped(names []string) {
	dropped := l.store.backlog.droppedBy(l.id)
	dropped.Records++
	for _, name := range names {
		dropped.Buffers[l.bufferFor(name).name]++
	}
}
