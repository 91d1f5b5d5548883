package main

import (
	"context"
	"time"

	"example.com/sluice/internal/delay"
)

// measureStall takes the longest wait between two messages on a healthy device,
// and the most that memory grows, while another device reads nothing.
func measureStall(ctx context.Context, s *setup) error {
	// Long messages keep the run short for a bouncer that is slow by the message.
	const traffic, length = 40_000_000, 330
	channels, err := s.joinSpeakers()
	if err != nil {
		return err
	}
	var messages []message
	for size := 0; size < traffic; size += len(messages[len(messages)-1].line) {
		messages = append(messages, s.generate.messages(channels, 1, length)...)
	}

	ctx, leave := context.WithCancel(ctx)
	defer leave()
	stalled, _, err := attach(ctx, s.bouncer.addr, firstUser, "stalled", channels)
	if err != nil {
		return err
	}
	stalled.watch(func(line) (bool, error) {
		<-ctx.Done()
		return true, nil
	})
	if err := delay.Sleep(ctx, settleTime); err != nil {
		return err
	}
	before, err := s.bouncer.memory()
	if err != nil {
		return err
	}

	var longest time.Duration
	var last time.Time
	peak, err := s.bouncer.peakMemory(func() error {
		_, err := s.burst(messages, func(i int) {
			now := time.Now()
			if i > 0 {
				longest = max(longest, now.Sub(last))
			}
			last = now
		})
		return err
	})
	if err != nil {
		return err
	}
	s.figures[stallWait], s.figures[stallGrowth] = float64(longest), peak-before
	return nil
}
