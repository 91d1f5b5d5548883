package bouncer

import (
	"cmp"
	"log/slog"
	"sync/atomic"
	"time"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/panics"
	"example.com/sluice/storage"
)

const trimEvery = time.Hour

// maintain applies retention, and tells every network when the disk fails or recovers.
func (b *Bouncer) maintain() {
	trim := time.NewTimer(0)
	defer trim.Stop()
	for {
		select {
		case <-b.ctx.Done():
			return
		case <-trim.C:
			if err := b.trimAll(); err != nil {
				panics.Log(b.log, "cannot apply retention", err)
			}
			trim.Reset(trimEvery)
		case <-b.disk.changed:
			for _, nw := range b.networks.all() {
				nw.Guard(func() { nw.Do(func(n network.Locked) { n.ReportDisk(b.disk.fault()) }) })
			}
		}
	}
}

func (b *Bouncer) trimAll() error {
	networks, err := b.store.Networks("")
	for _, settings := range networks {
		if b.ctx.Err() == nil {
			err = cmp.Or(err, b.trim(settings))
		}
	}
	return err
}

// trim applies retention to one network. It does not load one that keeps everything.
func (b *Bouncer) trim(settings storage.Network) error {
	if settings.Keep == "" && settings.KeepMembership == "" {
		return nil
	}
	nw, err := b.runningOrLoaded(settings)
	if err != nil {
		return err
	}
	panicked := panics.Catch(func() { err = nw.Trim() })
	if err != nil && nw.Halted() != nil {
		// Its own settings may be the cause, and must not fail everyone's compaction.
		nw.Log.Error("cannot apply retention", "err", err)
		err = nil
	}
	return cmp.Or(panicked, err)
}

// A diskWatch remembers whether the store can write.
type diskWatch struct {
	log     *slog.Logger
	last    atomic.Pointer[error]
	changed chan struct{}
}

// report is called by the store, from any goroutine, when writing fails or works again.
func (w *diskWatch) report(err error) {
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
