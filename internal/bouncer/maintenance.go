package bouncer

import (
	"log/slog"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/panics"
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
			if err := b.Histories.trimAll(); err != nil {
				panics.Log(b.log, "cannot apply retention", err)
			}
			if err := b.Uploads.Trim(); err != nil {
				b.log.Error("cannot delete expired uploads", "err", err)
			}
			trim.Reset(trimEvery)
		case <-sightings:
			saveSightings(b.Accounts, b.log)
		case <-b.disk.changed:
			for _, nw := range b.supervisor.running.all() {
				nw.Guard(func() { nw.Do(func(n network.Locked) { n.Notices.ReportDisk(n, b.disk.fault()) }) })
			}
		}
	}
}

func saveSightings(registry *accounts.Registry, log *slog.Logger) {
	if err := registry.SaveActivity(); err != nil {
		log.Warn("cannot save when users and devices were last seen", "err", err)
	}
}
