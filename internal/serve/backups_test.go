package serve

import (
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestScheduledBackupsKeepTheNewestAndSurviveFailuresAndRestarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		schedule := backupSchedule{t.TempDir(), 24 * time.Hour, 2}
		for _, name := range []string{"notes.txt", "sluice-19990101T000000Z.backup.gpg", ".sluice-19990101T000000Z.backup-123"} {
			if err := os.WriteFile(filepath.Join(schedule.dir, name), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		var failing atomic.Bool
		s := backupScheduler{log: slog.New(slog.DiscardHandler), write: func(w io.Writer) error {
			if _, err := io.WriteString(w, "data"); err != nil || !failing.Load() {
				return err
			}
			return errors.New("the disk is full")
		}}
		after := func(d time.Duration, want string) {
			t.Helper()
			time.Sleep(d)
			synctest.Wait()
			entries, _ := os.ReadDir(schedule.dir)
			var names []string
			for _, e := range entries {
				names = append(names, strings.NewReplacer("sluice-200001", "", "00Z.backup", "").Replace(e.Name()))
			}
			if got := strings.Join(names, " "); got != "notes.txt sluice-19990101T0000.gpg "+want {
				t.Fatalf("the folder has %q, want %q", got, want)
			}
		}
		s.set(t.Context(), schedule)
		defer s.set(t.Context(), backupSchedule{})
		after(time.Hour, "01T0000")
		s.set(t.Context(), backupSchedule{})
		s.set(t.Context(), schedule)
		after(time.Hour, "01T0000")
		after(46*time.Hour, "02T0000 03T0000")
		failing.Store(true)
		after(72*time.Hour, "02T0000 03T0000")
		failing.Store(false)
		after(backupRetry, "03T0000 06T0015")
	})
}

func TestBadBackupSettingsAreRefused(t *testing.T) {
	for _, c := range []Config{{BackupEvery: "daily"}, {BackupDir: t.TempDir(), BackupKeep: "-1"}, {BackupDir: "/dev/null/x", BackupKeep: "1"}} {
		if _, err := c.backupSchedule(); err == nil {
			t.Errorf("%+v is accepted", c)
		}
	}
}
