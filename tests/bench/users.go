package main

import (
	"context"
	"fmt"
)

// measureUsers gives each user a device, and takes the most memory that the traffic needs, checkpoints included.
func measureUsers(ctx context.Context, s *setup) error {
	const userCount, channelCount, members, rate, seconds = 1000, 10, 100, 2000, 60
	sessions := []session{s.session}
	for i := 1; i < userCount; i++ {
		name := fmt.Sprint("user", i)
		if err := addSluiceUser(ctx, s.bouncer, name); err != nil {
			return err
		}
		added, err := s.connect(ctx, name)
		if err != nil {
			return err
		}
		sessions = append(sessions, added)
	}

	// Nobody is in two channels, or known to two users.
	messages := make([][]message, userCount)
	for i, each := range sessions {
		channels := newChannels(s.generate.people(channelCount*members), channelCount, members)
		if _, err := each.join(channels, s.generate.stamp()); err != nil {
			return err
		}
		messages[i] = s.generate.messages(channels, rate*seconds/userCount, usualLength)
	}
	// This is time for the MODE and WHO that follow each join.
	if err := pause(ctx, 5*settleTime); err != nil {
		return err
	}

	var delays []float64
	peak, err := s.bouncer.peakMemory(func() (err error) {
		delays, err = relayDelays(sessions, messages, rate)
		return err
	})
	if err != nil {
		return err
	}
	s.figures[usersMemory], s.figures[usersTail] = peak, percentile(delays, 99)
	return nil
}
