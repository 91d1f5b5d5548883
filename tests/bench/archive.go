package main

import (
	"context"
	"time"
)

const archiveSize = 10_000_000

// measureArchive leaves the rare word in the oldest messages, so that a search for it cannot end early.
func measureArchive(ctx context.Context, s *scene) error {
	b, _, err := s.firstBurst()
	if err != nil {
		return err
	}
	small, err := s.pagesAtRest(ctx, b)
	if err != nil {
		return err
	}
	for range archiveSize/burstSize - 1 {
		if _, err := s.burst(s.talk.messages(b.channels, burstSize, usualLength), nil); err != nil {
			return err
		}
	}
	large, err := s.pagesAtRest(ctx, b)
	if err != nil {
		return err
	}
	s.figures[archivePage], s.figures[archiveSlowdown] = large, large/small

	const searches = 9
	if err := s.record(archiveAbsent, searches, func(int) (time.Duration, error) {
		return s.device.query("SEARCH text="+s.talk.newWord(), 0, "")
	}); err != nil {
		return err
	}
	hits := 0
	for _, n := range b.rareIn {
		hits += n
	}
	if err := s.record(archiveRare, searches, func(int) (time.Duration, error) {
		return s.device.query("SEARCH text="+b.rare, hits, b.rare)
	}); err != nil {
		return err
	}
	return s.record(archiveStart, 1, func(int) (time.Duration, error) {
		s.bouncer.stop()
		start := time.Now()
		err := serveSluice(ctx, s.bouncer)
		return time.Since(start), err
	})
}

func (s *scene) pagesAtRest(ctx context.Context, b *backlog) (float64, error) {
	if _, err := s.bouncer.disk(ctx); err != nil {
		return 0, err
	}
	return s.pages(b)
}
