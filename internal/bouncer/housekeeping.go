package bouncer

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/sluice/storage"
)

const trimEvery = time.Hour

// ages says how long a network's history is kept. Zero is for ever.
type ages struct {
	all, movements time.Duration
}

func agesOf(settings storage.Network) (ages, error) {
	all, allErr := parseAge(settings.Keep)
	movements, movementsErr := parseAge(settings.KeepMembership)
	return ages{all, movements}, cmp.Or(allErr, movementsErr)
}

// parseAge has no unit m, which would be minutes to some and months to others.
func parseAge(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	const day = 24 * time.Hour
	digits := strings.TrimRight(text, "hdwy")
	unit := map[string]time.Duration{"h": time.Hour, "d": day, "w": 7 * day, "y": 365 * day}[text[len(digits):]]
	n, _ := strconv.Atoi(digits)
	if unit == 0 || n <= 0 || n > int(200*365*day/unit) {
		return 0, fmt.Errorf("%q is not an age: write hours, days, weeks or years, such as 36h, 90d, 8w or 2y, or '' to keep all", text)
	}
	return time.Duration(n) * unit, nil
}

func (a ages) retention(now time.Time) (keep storage.Retention) {
	if a.all > 0 {
		keep.All = storage.At(now.Add(-a.all))
	}
	if a.movements > 0 {
		keep.Membership = storage.At(now.Add(-a.movements))
	}
	return keep
}

// trim deletes what a network's settings no longer keep.
func (b *Bouncer) trim(settings storage.Network) error {
	a, err := agesOf(settings)
	if err != nil || a == (ages{}) {
		return err
	}
	keep := a.retention(time.Now())
	var history *storage.Log
	if err := b.within(settings, func(n *network) error {
		history = n.history
		n.expireNotices(keep.All)
		return nil
	}); err != nil {
		return err
	}
	_, err = history.Trim(keep)
	return err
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

// keepHouse applies retention, and tells every device when the disk fails or recovers.
func (b *Bouncer) keepHouse() {
	trim := time.NewTimer(0)
	defer trim.Stop()
	for {
		select {
		case <-b.ctx.Done():
			return
		case <-trim.C:
			if err := b.trimAll(); err != nil {
				b.log.Error("cannot apply retention", "err", err)
			}
			trim.Reset(trimEvery)
		case <-b.diskChanged:
			for _, n := range b.allNetworks() {
				n.do(func() { n.noteDisk(b.diskFault.Load()) })
			}
		}
	}
}

// reportDisk is called by the store, from any goroutine.
func (b *Bouncer) reportDisk(err error) {
	if err != nil {
		b.log.Error("cannot write to the data folder; relaying goes on", "err", err)
		b.diskFault.Store(&err)
	} else {
		b.log.Info("writing to the data folder works again")
		b.diskFault.Store(nil)
	}
	signal(b.diskChanged)
}
