package chat

import (
	"context"
	"sync"
	"time"
)

// A Loop carries work from other goroutines to the one that owns the [Client].
type Loop struct {
	ctx     context.Context
	calls   chan func()
	running sync.WaitGroup
}

func newLoop(ctx context.Context) *Loop { return &Loop{ctx: ctx, calls: make(chan func(), 256)} }

// Calls yields functions that the owner must run. Any of them may change what there is to show.
func (l *Loop) Calls() <-chan func() { return l.calls }

// Post has the owner run f. It is for other goroutines.
func (l *Loop) Post(f func()) {
	select {
	case l.calls <- f:
	case <-l.ctx.Done():
	}
}

// Go runs slow work on a goroutine of its own. The work must end when ctx is done.
func (l *Loop) Go(work func(ctx context.Context)) { l.running.Go(func() { work(l.ctx) }) }

// Wait returns when all that Go started has ended.
func (l *Loop) Wait() { l.running.Wait() }

// A timer has the owner run a function later. The zero value is stopped.
type timer struct {
	current *time.Timer
}

func (t *timer) pending() bool { return t.current != nil }

func (t *timer) stop() {
	if t.current != nil {
		t.current.Stop()
		t.current = nil
	}
}

// reset has t run f after d, in place of what it was to run.
func (t *timer) reset(loop *Loop, d time.Duration, f func()) {
	t.stop()
	var own *time.Timer
	own = time.AfterFunc(d, func() {
		loop.Post(func() {
			if t.current == own { // it may have been stopped while this call was queued
				t.current = nil
				f()
			}
		})
	})
	t.current = own
}
