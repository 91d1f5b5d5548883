package chat

import (
	"context"
	"sync"

	"example.com/sluice/engine"
)

// A backlog holds the events that wait for the loop. When it is full the server is
// no longer read, so a long reply is slowed down, where a subscription would end.
type backlog struct {
	mu     sync.Mutex
	events []engine.Event
	// added and taken each wake one goroutine.
	added, taken chan struct{}
}

func newBacklog() *backlog {
	return &backlog{added: make(chan struct{}, 1), taken: make(chan struct{}, 1)}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (b *backlog) add(_ *engine.Core, e engine.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.events = append(b.events, e)
	signal(b.added)
}

// take waits for events and returns them all. It may return none.
func (b *backlog) take(ctx context.Context) (events []engine.Event) {
	select {
	case <-b.added:
	case <-ctx.Done():
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	events, b.events = b.events, nil
	signal(b.taken)
	return events
}

func (b *backlog) full() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.events) >= engine.MaxBacklog/2
}

func (b *backlog) awaitRoom(ctx context.Context) {
	for b.full() && ctx.Err() == nil {
		select {
		case <-b.taken:
		case <-ctx.Done():
		}
	}
}
