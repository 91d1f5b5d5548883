package main

import (
	"context"
	"time"
)

const largeSize = 10_000_000

// measureLargeHistory leaves the rare word in the oldest messages, so that a search for it cannot end early.
func measureLargeHistory(ctx context.Context, s *setup) error {
	b, _, err := s.firstBurst()
	if err != nil {
		return err
	}
	small, err := s.pagesAtRest(ctx, b)
	if err != nil {
		return err
	}
	for range largeSize/burstSize - 1 {
		if _, err := s.burst(s.generate.messages(b.channels, burstSize, usualLength), nil); err != nil {
			return err
		}
	}
	large, err := s.pagesAtRest(ctx, b)
	if err != nil {
		return err
	}
	s.figures[largePage], s.figures[largeSlowdown] = large, large/small

	const searches = 9
	if err := s.record(largeAbsent, searches, func(int) (time.Duration, error) {
		return s.device.query("SEARCH text="+s.generate.newWord(), 0, "")
	}); err != nil {
		return err
	}
	hits := 0
	for _, n := range b.rareIn {
		hits += n
	}
	if err := s.record(largeRare, searches, func(int) (time.Duration, error) {
		return s.device.query("SEARCH text="+b.rare, hits, b.rare)
	}); err != nil {
		return err
	}
	return s.record(largeStart, 1, func(int) (time.Duration, error) {
		s.bouncer.stop()
		start := time.Now()
		err := serveSluice(ctx, s.bouncer)
		return time.Since(start), err
	})
}

func (s *setup) pagesAtRest(ctx context.Context, b *sentHistory) (float64, error) {
	if _, err := s.bouncer.disk(ctx); err != nil {
		return 0, err
	}
	return s.pages(b)
}
