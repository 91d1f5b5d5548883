package storage

const (
	// fairShare is how much of the backlog a network may hold without waiting for the floods of others.
	fairShare = 256 << 10

	// maxBacklog bounds memory while checkpoints are held up or failing, for networks that are past
	// their fair share. The others may go on to hardBacklog. At its bound a network waits, or, if
	// the disk is failing, its records are dropped.
	maxBacklog  = 128 << 20
	hardBacklog = maxBacklog + maxBacklog/4
)

// Throttle waits while this network has more than its share of a backlog that is far too
// large. A source that calls it before each message cannot outrun the disk, and delays no other.
// It does not wait while the disk is failing.
func (l *Log) Throttle() {
	b := l.store.backlog
	if !b.behind.Load() {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.writeErr == nil && (b.isFull(l.id) || b.isBehind() && b.suspended == 0 && b.shares[l.id] > fairShare) {
		signal(b.wake)
		b.shrunk.Wait()
	}
}

// throttle is [Log.Throttle] for a source that always counts as past its share.
func (b *backlog) throttle() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.writeErr == nil && (b.size >= maxBacklog || b.isBehind() && b.suspended == 0) {
		signal(b.wake)
		b.shrunk.Wait()
	}
}

// isBehind reports whether checkpoints are not keeping up. The caller holds b.mu.
func (b *backlog) isBehind() bool { return b.size > 2*b.checkpointSize() }

// isFull reports whether a network may add nothing more. The caller holds b.mu.
func (b *backlog) isFull(id NetworkID) bool {
	return b.size >= hardBacklog || b.size >= maxBacklog && b.shares[id] > fairShare
}

// suspendThrottle lets sources run on until the backlog is full, or until resumeThrottle.
func (b *backlog) suspendThrottle() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.suspended++
	b.shrunk.Broadcast()
}

func (b *backlog) resumeThrottle() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.suspended--
}
