package network

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/sluice/storage"
)

// retentionOf returns what a network's settings keep at a given time.
func retentionOf(settings storage.Network, now time.Time) (keep storage.Retention, err error) {
	all, allErr := ParseAge(settings.Keep)
	membership, membershipErr := ParseAge(settings.KeepMembership)
	if all > 0 {
		keep.All = storage.At(now.Add(-all))
	}
	if membership > 0 {
		keep.Membership = storage.At(now.Add(-membership))
	}
	return keep, cmp.Or(allErr, membershipErr)
}

// ParseAge reads an age such as 90d, or "" as zero. It has no unit m, which could be minutes or months.
func ParseAge(text string) (time.Duration, error) {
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

// Trim deletes the history and the notices that the settings no longer keep.
func (nw *Network) Trim() (err error) {
	var keep storage.Retention
	nw.Do(func(n Locked) {
		if keep, err = retentionOf(n.Settings, time.Now()); err == nil {
			n.Notices.list.Expire(keep.All)
		}
	})
	if err == nil && keep != (storage.Retention{}) {
		_, err = nw.History.Trim(keep)
	}
	if err == nil && keep.All != 0 {
		err = nw.removeExpiredChats(keep.All)
	}
	return err
}

// removeExpiredChats removes the private conversations in which all was said before a time, and is now deleted.
func (nw *Network) removeExpiredChats(before storage.Millis) error {
	expired := slices.DeleteFunc(nw.History.Buffers(0), func(b *storage.Buffer) bool {
		_, lastChat := b.Times()
		return lastChat >= before || b.Name() == storage.ServerBuffer
	})
	nw.Do(func(n Locked) {
		expired = slices.DeleteFunc(expired, func(b *storage.Buffer) bool {
			_, wanted := n.Core.FindChannel(b.Name())
			return wanted || n.Core.State().ISupport().IsChannel(b.Name())
		})
	})
	removed, err := nw.History.RemoveSilent(expired)
	nw.Do(func(n Locked) {
		for _, b := range removed {
			n.Markers.forget(b.Name())
		}
	})
	return err
}
