package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/sluice/internal/config"
	"example.com/sluice/internal/delay"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

const (
	defaultBackupEvery = "1d"
	defaultBackupKeep  = "7"
	backupRetry        = 15 * time.Minute
	// backupName is a layout of times in UTC, so names sort by age.
	backupName = "sluice-20060102T150405Z.backup"
)

// A backupSchedule says where and when to write backups. The zero value writes none.
type backupSchedule struct {
	dir   string
	every time.Duration
	keep  int
}

func (c *Config) backupSchedule() (backupSchedule, error) {
	every, err := network.ParseAge(cmp.Or(c.BackupEvery, defaultBackupEvery))
	keep, keepErr := strconv.Atoi(string(c.BackupKeep))
	switch {
	case err != nil || every <= 0:
		return backupSchedule{}, config.Invalid(fmt.Errorf("the time between backups is in hours, days or weeks, such as 6h or 1d, not %q", c.BackupEvery), "backup-every")
	case c.BackupDir == "":
		return backupSchedule{}, nil
	case keepErr != nil || keep < 1:
		return backupSchedule{}, config.Invalid(fmt.Errorf("the number of backups to keep is 1 or more, not %q", c.BackupKeep), "backup-keep")
	}
	if err := os.MkdirAll(c.BackupDir, 0o700); err != nil {
		return backupSchedule{}, config.Invalid(fmt.Errorf("cannot make the folder for backups: %w", err), "backup-dir")
	}
	return backupSchedule{c.BackupDir, every, keep}, nil
}

// A backupScheduler follows one schedule at a time.
type backupScheduler struct {
	write func(io.Writer) error
	log   *slog.Logger

	schedule backupSchedule
	// stop ends the present schedule and waits for that. It is nil if there is none.
	stop func()
}

// set replaces the schedule, and abandons any backup that the old one is writing.
func (s *backupScheduler) set(ctx context.Context, schedule backupSchedule) {
	if schedule == s.schedule {
		return
	}
	if s.stop != nil {
		s.stop()
	}
	if s.schedule, s.stop = schedule, nil; schedule.dir == "" {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	s.stop = func() { cancel(); <-done }
	go func() {
		defer close(done)
		s.follow(ctx, schedule)
	}()
}

func (s *backupScheduler) follow(ctx context.Context, schedule backupSchedule) {
	for wait := schedule.untilDue(); delay.Sleep(ctx, wait) == nil; {
		path := filepath.Join(schedule.dir, time.Now().UTC().Format(backupName))
		err := storage.WriteFile(path, func(f *os.File) error { return s.write(cancellableWriter{ctx, f}) })
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			s.log.Error("cannot write a scheduled backup", "err", err, "retry", backupRetry)
			wait = backupRetry
			continue
		}
		s.log.Info("wrote a backup", "file", path)
		if err := schedule.prune(filepath.Base(path)); err != nil {
			s.log.Warn("cannot delete an old backup", "err", err)
		}
		wait = schedule.untilDue()
	}
}

// files returns the names of the backups in the folder, oldest first, and of those that a crash has left unfinished.
func (s backupSchedule) files() (whole, unfinished []string) {
	entries, _ := os.ReadDir(s.dir) // if it cannot be read, a backup is due, and says why it fails
	for _, e := range entries {
		name, hidden := strings.CutPrefix(e.Name(), ".")
		switch _, err := time.Parse(backupName, name[:min(len(name), len(backupName))]); {
		case err != nil:
		case hidden:
			unfinished = append(unfinished, e.Name())
		case len(name) == len(backupName):
			whole = append(whole, name)
		}
	}
	return whole, unfinished
}

// untilDue passes over backups from the future, which a wrong clock has named.
func (s backupSchedule) untilDue() (wait time.Duration) {
	whole, _ := s.files()
	for _, name := range whole {
		if at, _ := time.Parse(backupName, name); !at.After(time.Now()) {
			wait = time.Until(at.Add(s.every))
		}
	}
	return wait
}

// prune deletes the oldest backups beyond the count, but never latest.
func (s backupSchedule) prune(latest string) (err error) {
	whole, unwanted := s.files()
	others := slices.DeleteFunc(whole, func(name string) bool { return name == latest })
	for _, name := range append(unwanted, others[:max(len(others)-(s.keep-1), 0)]...) {
		err = errors.Join(err, os.Remove(filepath.Join(s.dir, name)))
	}
	return err
}

type cancellableWriter struct {
	ctx context.Context
	w   io.Writer
}

func (c cancellableWriter) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(p)
}
