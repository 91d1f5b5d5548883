package bouncer

import (
	"cmp"
	"time"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/panics"
	"example.com/sluice/storage"
)

const (
	trimEvery      = time.Hour
	sightingsEvery = time.Minute
)

// maintain applies retention, saves when devices were seen, and tells every network when the disk fails or recovers.
func (b *Bouncer) maintain() {
	trim := time.NewTimer(0)
	defer trim.Stop()
	sightings := time.Tick(sightingsEvery)
	for {
		select {
		case <-b.ctx.Done():
			return
		case <-trim.C:
			if err := b.trimAll(); err != nil {
				panics.Log(b.log, "cannot apply retention", err)
			}
			if err := b.Uploads.Trim(); err != nil {
				b.log.Error("cannot delete expired uploads", "err", err)
			}
			trim.Reset(trimEvery)
		case <-sightings:
			b.saveSightings()
		case <-b.disk.changed:
			for _, nw := range b.networks.all() {
				nw.Guard(func() { nw.Do(func(n network.Locked) { n.ReportDisk(b.disk.fault()) }) })
			}
		}
	}
}

func (b *Bouncer) saveSightings() {
	if err := b.SaveActivity(); err != nil {
		b.log.Warn("cannot save when users and devices were last seen", "err", err)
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
