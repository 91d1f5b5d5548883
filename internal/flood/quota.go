package flood

import "time"

// A Quota allows Count of something within any span of Per.
type Quota struct {
	Count int
	Per   time.Duration
}

// A history holds when the latest uses of a quota were, oldest first.
type history []time.Time

// add notes n uses, and keeps the latest keep.
func (h *history) add(now time.Time, n, keep int) {
	for range min(n, keep) {
		*h = append((*h)[max(len(*h)-keep+1, 0):], now)
	}
}

// next returns when n more uses fit, or the zero time if they do already.
func (h history) next(n int, quota Quota) time.Time {
	n = min(n, quota.Count)
	if i := len(h) + n - 1 - quota.Count; n > 0 && i >= 0 {
		return h[i].Add(quota.Per)
	}
	return time.Time{}
}
