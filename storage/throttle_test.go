package storage

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
)

// withoutWriter returns the logs of two networks, in a store that takes a checkpoint only when the test does.
func withoutWriter(t *testing.T) (s *Store, flooded, quiet *Log) {
	t.Helper()
	s, id := withNetwork(t, t.TempDir())
	s.writer.stop()
	s.writer.quit = make(chan struct{})
	t.Cleanup(func() { ok(t, s.Close()) })
	other := must(s.Networks(""))[0]
	other.ID, other.Name = 0, "other"
	return s, must(s.Log(id)), must(s.Log(must(s.AddNetwork(other, nil))))
}

// waits starts l.Throttle, and returns a function that reports whether it is still waiting.
func waits(l *Log) func() bool {
	done := make(chan struct{}, 1)
	go func() {
		l.Throttle()
		done <- struct{}{}
	}()
	return func() bool {
		synctest.Wait()
		return len(done) == 0
	}
}

// inflate makes the backlog count size more for l, as that many bytes of records would.
func inflate(l *Log, size int) {
	l.store.backlog.mu.Lock()
	defer l.store.backlog.mu.Unlock()
	l.store.backlog.grow(l.id, size)
}

func TestOnlyTheFloodedNetworkWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, flooded, quiet := withoutWriter(t)
		for range 4000 {
			flooded.Append(chat(1, "", strings.Repeat("x", 400)), "#go")
		}
		quiet.Append(chat(1, "", "hi"), "#go")
		waiting := waits(flooded)
		if !waiting() || waits(quiet)() {
			t.Error("the wrong network waits")
		}
		ok(t, s.writer.checkpoint())
		if waiting() {
			t.Error("it still waits after a checkpoint")
		}
	})
}

func TestFullBacklogDropsNothingWhileTheDiskWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, flooded, quiet := withoutWriter(t)
		s.backlog.suspendThrottle() // as a compaction does
		inflate(flooded, maxBacklog/2)
		if waits(flooded)() {
			t.Error("it waits for a compaction while there is room")
		}
		inflate(flooded, maxBacklog/2)
		if !waits(flooded)() || waits(quiet)() {
			t.Error("the wrong network waits")
		}
		inflate(flooded, maxBacklog/2)
		for _, l := range []*Log{flooded, quiet} {
			l.Append(chat(1, "", "kept"), "#go")
			if !waits(l)() || texts(everything(t, l, "#go")) != "kept" {
				t.Error("a network runs on, or has lost a record")
			}
		}
		ok(t, s.writer.checkpoint())
	})
}

func TestFailingDiskCountsWhatItDrops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, flooded, quiet := withoutWriter(t)
		s.writer.report = func(error) {}
		s.writer.setError(syscall.ENOSPC)
		inflate(flooded, maxBacklog)
		for _, l := range []*Log{flooded, quiet} {
			l.Append(chat(1, "", "one"), "#go")
			l.Append(chat(1, "", "two"), "#GO", "#rust")
			s.Tables(l.id).QueueReadMarker("#go", 1)
		}
		got := fmt.Sprint(flooded.TakeDropped(), flooded.TakeDropped(), quiet.TakeDropped(), waits(flooded)())
		if want := "{2 map[#go:2 #rust:1] 1} {0 map[] 0} {0 map[] 0} false"; got != want {
			t.Errorf("got %s", got)
		}
	})
}
