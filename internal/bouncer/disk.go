package bouncer

import (
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"example.com/sluice/internal/network"
)

// unsavedFile is in the data folder while some history is only in memory. It is empty, since a full disk can usually still take that.
const unsavedFile = "unsaved"

// A diskWatch remembers whether the store can write.
type diskWatch struct {
	log     *slog.Logger
	last    atomic.Pointer[error]
	changed chan struct{}
	// marker is the path of unsavedFile, and unsavedSince the time at which an earlier run left it, if one did.
	marker       string
	unsavedSince time.Time
}

func (w *diskWatch) init(dir string, log *slog.Logger) {
	w.log, w.changed, w.marker = log, make(chan struct{}, 1), filepath.Join(dir, unsavedFile)
	if info, err := os.Stat(w.marker); err == nil {
		w.unsavedSince = info.ModTime()
	}
}

// mark creates or removes the marker. An existing one keeps its time. A disk that refuses has been reported already.
func (w *diskWatch) mark(failing bool) {
	if !failing {
		_ = os.Remove(w.marker)
	} else if f, err := os.OpenFile(w.marker, os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		_ = f.Close()
	}
}

// report is called by the store, from any goroutine, when writing fails or works again.
func (w *diskWatch) report(err error) {
	w.mark(err != nil)
	if err != nil {
		w.log.Error("cannot write to the data folder; relaying goes on", "err", err)
	} else {
		w.log.Info("writing to the data folder works again")
	}
	w.last.Store(&err)
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// fault returns why writing fails, or nil.
func (w *diskWatch) fault() error {
	if err := w.last.Load(); err != nil {
		return *err
	}
	return nil
}

// reportUnsaved tells every running network if the last run ended with history that it could not write.
func (b *Bouncer) reportUnsaved() {
	since := b.disk.unsavedSince
	if since.IsZero() {
		return
	}
	b.log.Error("the last run ended while the disk was failing, and lost what it had not written", "since", since)
	for _, nw := range b.supervisor.running.all() {
		nw.Guard(func() { nw.Do(func(n network.Locked) { n.Notices.ReportUnsaved(n, since) }) })
	}
	b.store.Flush()
	b.disk.mark(b.disk.fault() != nil)
}
