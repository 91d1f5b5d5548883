package main

import (
	"context"
	"time"

	"example.com/sluice/internal/delay"
)

func measureRelay(ctx context.Context, s *setup) error {
	const rate, seconds = 200, 10
	channels, err := s.joinSpeakers()
	if err != nil {
		return err
	}
	if err := delay.Sleep(ctx, settleTime); err != nil {
		return err
	}
	delays, err := relayDelays([]session{s.session}, [][]message{s.generate.messages(channels, rate*seconds, usualLength)}, rate)
	if err != nil {
		return err
	}
	s.figures[relayMedian], s.figures[relayTail] = percentile(delays, 50), percentile(delays, 99)
	return nil
}

// relayDelays sends each session its messages, of which all have as many, at a
// total rate a second. A message does not wait for the one before it to arrive.
// It returns the delays of those that go to a device.
func relayDelays(sessions []session, messages [][]message, rate int) ([]float64, error) {
	total := len(sessions) * len(messages[0])
	sent, arrived := make([]time.Time, total), make([]time.Time, total)
	watchers := make([]*watcher, len(sessions))
	for k, s := range sessions {
		if s.device != nil {
			watchers[k] = s.device.watch(inOrder(messages[k], func(i int) { arrived[i*len(sessions)+k] = time.Now() }))
		}
	}
	start := time.Now()
	for i := range total {
		time.Sleep(time.Until(start.Add(time.Duration(i) * time.Second / time.Duration(rate))))
		k := i % len(sessions)
		sent[i] = time.Now()
		sessions[k].upstream.send(messages[k][i/len(sessions)].line)
	}
	for k, s := range sessions {
		if s.device == nil {
			continue
		}
		if err := s.device.await(watchers[k]); err != nil {
			return nil, err
		}
	}
	var delays []float64
	for i := range total {
		if sessions[i%len(sessions)].device != nil {
			delays = append(delays, float64(arrived[i].Sub(sent[i])))
		}
	}
	return delays, nil
}
