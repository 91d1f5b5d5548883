package tui

import (
	"time"
)

// A timer runs one function as the owner. The zero value is stopped.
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
func (u *ui) reset(t *timer, d time.Duration, f func()) {
	t.stop()
	var own *time.Timer
	own = time.AfterFunc(d, func() {
		u.post(func() {
			if t.current == own {
				t.current = nil
				f()
			}
		})
	})
	t.current = own
}
