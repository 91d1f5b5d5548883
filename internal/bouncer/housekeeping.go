package bouncer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"syscall"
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
	movements, movementsErr := parseAge(settings.KeepMovements)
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
		keep.Movements = storage.At(now.Add(-a.movements))
	}
	return keep
}

// trim deletes what a network's settings no longer keep, and returns how many records that was.
func (b *Bouncer) trim(settings storage.Network) (int, error) {
	a, err := agesOf(settings)
	if err != nil || a == (ages{}) {
		return 0, err
	}
	history, err := b.store.Log(settings.ID)
	if err != nil {
		return 0, err
	}
	return history.Trim(a.retention(time.Now()))
}

func (b *Bouncer) trimAll() error {
	networks, err := b.store.Networks("")
	for _, settings := range networks {
		if b.ctx.Err() == nil {
			_, trimErr := b.trim(settings)
			err = cmp.Or(err, trimErr)
		}
	}
	return err
}

// keepHouse applies retention, and tells every device when the disk fails or recovers.
func (b *Bouncer) keepHouse() {
	trim := time.NewTimer(0)
	defer trim.Stop()
	for told := ""; ; {
		select {
		case <-b.ctx.Done():
			return
		case <-trim.C:
			if err := b.trimAll(); err != nil {
				b.log.Error("cannot apply retention", "err", err)
			}
			trim.Reset(trimEvery)
		case <-b.diskChanged:
			if notice := b.diskNotice(); (notice == "") != (told == "") {
				told = notice
				b.announce(cmp.Or(notice, "History is being saved again"))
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
	select {
	case b.diskChanged <- struct{}{}:
	default:
	}
}

// diskNotice returns "" while the disk works.
func (b *Bouncer) diskNotice() string {
	fault := b.diskFault.Load()
	if fault == nil {
		return ""
	}
	cause := *fault
	if errno, ok := errors.AsType[syscall.Errno](cause); ok {
		cause = errno // without the path, which is no business of every user
	}
	return fmt.Sprintf("History is not being saved: %v. Messages are still relayed, and are saved once the bouncer's disk has room.", cause)
}

// announce tells every device of every user.
func (b *Bouncer) announce(text string) {
	b.mu.Lock()
	networks := slices.Concat(slices.Collect(maps.Values(b.networks))...)
	b.mu.Unlock()
	for _, n := range networks {
		n.do(func() { n.announce(text) })
	}
}
