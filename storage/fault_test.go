package storage

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// withReports also returns whether each report so far was of a failure.
func withReports(t *testing.T) (*Store, *Log, *[]bool) {
	t.Helper()
	s, id := withNetwork(t, t.TempDir())
	reports := new([]bool)
	s.writer.report = func(err error) { *reports = append(*reports, err != nil) }
	return s, must(s.Log(id)), reports
}

// fillJournal makes the next n files of the journal behave as on a full disk.
func fillJournal(t *testing.T, s *Store, n uint64) {
	t.Helper()
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip(err)
	}
	s.backlog.journal.writing.Lock()
	defer s.backlog.journal.writing.Unlock()
	for i := range n {
		ok(t, os.Symlink("/dev/full", s.backlog.journal.path(s.backlog.journal.generation+i)))
	}
}

// fillDatabase appends more than the database has room for, and stops it from growing.
func fillDatabase(s *Store, l *Log) (appended int) {
	s.db.writing.Lock()
	s.db.bolt.MaxSize = 1
	s.db.writing.Unlock()
	for i := range 4000 {
		l.Append(chat(Millis(i), noise(i), noise(-i)), "#go")
	}
	return 4000
}

func noise(seed int) string {
	var text []byte
	for i := range 24 {
		text = append(text, byte('0'+mix(uint64(seed*24+i))>>58))
	}
	return string(text)
}

func TestFaultLastsWhileOnlyTheDatabaseHasRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, l, reports := withReports(t)
		defer s.Close()
		fillJournal(t, s, 4)
		probe := filepath.Join(s.dir, probeName)
		ok(t, os.MkdirAll(filepath.Join(probe, "blocked"), 0o700))
		for range 20 {
			l.Append(chat(1, "", "text"), "#go")
			s.Flush()
			time.Sleep(1100 * time.Millisecond)
		}
		ok(t, os.RemoveAll(probe))
		time.Sleep(time.Minute)
		synctest.Wait()
		if files := must(os.ReadDir(s.dir)); !slices.Equal(*reports, []bool{true, false}) || len(files) != 1 {
			t.Errorf("reported %v, and left %v", *reports, files)
		}
	})
}

func TestJournalFailureDuringACheckpointIsNotCleared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, l, reports := withReports(t)
		defer s.Close()
		ok(t, s.writer.checkpoint())
		fillJournal(t, s, 1)
		l.Append(chat(1, "", "text"), "#go")
		s.Flush()
		s.writer.clearError()
		if !slices.Equal(*reports, []bool{true}) {
			t.Errorf("reported %v", *reports)
		}
	})
}

func TestRetriesLeaveNoEmptyFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, l, _ := withReports(t)
		defer s.Close()
		fillJournal(t, s, 3)
		fillDatabase(s, l)
		for range 3 {
			l.Append(chat(1, "", "text"), "#go")
			if s.writer.checkpoint() == nil {
				t.Fatal("the database has room")
			}
		}
		if files := must(s.backlog.journal.generations()); len(files) > 0 {
			t.Errorf("left files %v", files)
		}
	})
}

func TestCloseOnAFullDiskFailsOnlyIfSomethingIsLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, l, _ := withReports(t)
		want := fillDatabase(s, l)
		ok(t, s.Close())
		if len(must(s.backlog.journal.generations())) == 0 {
			t.Fatal("the database has room")
		}
		s = open(t, s.dir)
		if got := len(everything(t, must(s.Log(l.id)), "#go")); got != want {
			t.Errorf("kept %d records", got)
		}
		ok(t, s.Close())

		s, l, _ = withReports(t)
		fillJournal(t, s, 1)
		fillDatabase(s, l)
		if s.writer.checkpoint() == nil || s.Close() == nil {
			t.Error("lost records in silence")
		}
	})
}

func TestCheckpointThatEndsHalfwayRepeatsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, l, _ := withReports(t)
		defer s.Close()
		s.db.writing.Lock()
		for i := range buffersPerCommit {
			l.Append(chat(1, "", "once"), fmt.Sprint("#", i))
		}
		s.db.bolt.MaxSize = 512 << 10 // which the second step outgrows
		const many = 20_000
		for i := range many {
			l.Append(chat(Millis(i), noise(i), noise(-i)), "#go")
		}
		err := s.writer.checkpointLocked()
		s.db.writing.Unlock()
		if err == nil || len(l.Buffer("#0").tail) > 0 {
			t.Fatalf("the checkpoint did not end halfway: %v", err)
		}
		restarted := open(t, killed(t, s))
		defer restarted.Close()
		synctest.Wait()
		s.db.bolt.MaxSize = 0
		for _, s := range []*Store{s, restarted} {
			ok(t, s.writer.checkpoint())
			l := must(s.Log(l.id))
			if first, last := texts(everything(t, l, "#0")), len(everything(t, l, "#go")); first != "once" || last != many {
				t.Errorf("got %q and %d records", first, last)
			}
		}
	})
}
