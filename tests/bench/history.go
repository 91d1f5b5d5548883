package main

import (
	"bytes"
	"context"
	"fmt"
	"time"
)

const (
	burstSize     = 100_000
	burstChannels = 20
	pageSize      = 100
	queryCount    = 60
)

// A sentHistory is what is known of the messages that a bouncer has been sent.
type sentHistory struct {
	channels []*channel
	begun    time.Time
	rare     string
	rareIn   map[*channel]int
}

func measureHistory(ctx context.Context, s *setup) error {
	b, took, err := s.firstBurst()
	if err != nil {
		return err
	}
	s.figures[burstTime] = float64(took) / burstSize
	size, err := s.bouncer.disk(ctx)
	if err != nil {
		return err
	}
	s.figures[diskUse] = size / burstSize
	if s.bouncer.name == zncName {
		return nil // which has neither CHATHISTORY nor SEARCH
	}

	page, err := s.pages(b)
	if err != nil {
		return err
	}
	s.figures[pageTime] = page
	if err := s.record(rareSearch, queryCount, func(i int) (time.Duration, error) {
		c := b.channels[i%len(b.channels)]
		return s.device.query(fmt.Sprintf("SEARCH in=%s;text=%s", c.name, b.rare), b.rareIn[c], b.rare)
	}); err != nil {
		return err
	}
	return s.record(commonSearch, queryCount, func(i int) (time.Duration, error) {
		c, word := b.channels[i%len(b.channels)], s.generate.words[i/len(b.channels)]
		return s.device.query(fmt.Sprintf("SEARCH in=%s;text=%s;limit=%d", c.name, word, pageSize), pageSize, word)
	})
}

// joinSpeakers joins channels that between them have all the speakers.
func (s *setup) joinSpeakers() ([]*channel, error) {
	channels := newChannels(s.generate.people(speakerCount), burstChannels, 100)
	_, err := s.join(channels, s.generate.stamp())
	return channels, err
}

// firstBurst joins the channels and relays a burst in which less than a page of messages has the rare word.
func (s *setup) firstBurst() (*sentHistory, time.Duration, error) {
	const rareEvery = 1100
	channels, err := s.joinSpeakers()
	if err != nil {
		return nil, 0, err
	}
	b := &sentHistory{channels: channels, begun: s.generate.clock, rare: s.generate.newWord(), rareIn: map[*channel]int{}}
	var messages []message
	for i := 0; len(messages) < burstSize; i++ {
		c := channels[i%len(channels)]
		b.rareIn[c]++
		messages = append(messages, s.generate.message(c, usualLength, b.rare+" "))
		messages = append(messages, s.generate.messages(channels, min(rareEvery, burstSize-len(messages)), usualLength)...)
	}
	took, err := s.burst(messages, nil)
	return b, took, err
}

func (s session) burst(messages []message, arrived func(i int)) (time.Duration, error) {
	lines := linesOf(messages)
	return s.device.timed(func() { s.upstream.send(lines) }, inOrder(messages, arrived))
}

// pages returns the median time of a page, from all over the backlog but its very start.
func (s *setup) pages(b *sentHistory) (float64, error) {
	span := s.generate.clock.Sub(b.begun)
	return medianOf(queryCount, func(i int) (time.Duration, error) {
		before := b.begun.Add(span/10 + time.Duration(s.generate.random.Int64N(int64(span-span/10))))
		name := b.channels[i%len(b.channels)].name
		return s.device.query(fmt.Sprintf("CHATHISTORY BEFORE %s timestamp=%s %d", name, before.Format(timeFormat), pageSize), pageSize, "")
	})
}

// query times a command that must be answered by a batch of want messages, each of which holds word.
func (d *device) query(command string, want int, word string) (time.Duration, error) {
	got, needle := 0, []byte(word)
	return d.timed(func() { d.send("%s", command) }, func(l line) (bool, error) {
		switch {
		case l.is("FAIL"), l.is("PRIVMSG") && !bytes.Contains(l.after(1), needle):
			return false, fmt.Errorf("%s: got %s %s", command, l.command, l.params)
		case l.is("PRIVMSG"):
			got++
		case l.is("BATCH") && bytes.HasPrefix(l.after(0), []byte("-")):
			if got != want {
				return false, fmt.Errorf("%s: got %d messages, want %d", command, got, want)
			}
			return true, nil
		}
		return false, nil
	})
}
