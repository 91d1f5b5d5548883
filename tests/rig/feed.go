package rig

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// patience bounds every wait. Only a failing test spends it, so it is sized
// for a throttling server on a busy machine.
const patience = 45 * time.Second

var (
	errEnded   = errors.New("nothing more will come")
	errTimeout = fmt.Errorf("gave up after %v", patience)
)

// A feed is an append-only list that can be waited on. The zero value is an
// empty feed, safe for concurrent use.
type feed[T any] struct {
	mu      sync.Mutex
	items   []T
	ended   bool
	changed chan struct{} // nil while nobody waits
}

func (f *feed[T]) add(item T) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.items = append(f.items, item)
	f.wake()
}

// end makes waits fail at once that would otherwise run out of patience.
func (f *feed[T]) end() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ended = true
	f.wake()
}

func (f *feed[T]) wake() {
	if f.changed != nil {
		close(f.changed)
		f.changed = nil
	}
}

// all returns the items so far. The caller must not change them.
func (f *feed[T]) all() []T {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clip(f.items)
}

// await returns the index of the first item at or after from that matches.
func (f *feed[T]) await(from int, match func(T) bool) (int, error) {
	timeout := time.After(patience)
	for {
		items, ended, changed := f.watch()
		for ; from < len(items); from++ {
			if match(items[from]) {
				return from, nil
			}
		}
		if ended {
			return 0, errEnded
		}
		select {
		case <-changed:
		case <-timeout:
			return 0, errTimeout
		}
	}
}

func (f *feed[T]) watch() (items []T, ended bool, changed <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.changed == nil {
		f.changed = make(chan struct{})
	}
	return f.items, f.ended, f.changed
}
