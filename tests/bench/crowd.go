package main

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"example.com/sluice/internal/delay"
)

const (
	crowdPeople   = 20_000
	crowdChannels = 50
	crowdMembers  = 2000
	splitPeople   = 5000
)

func measureCrowd(ctx context.Context, s *setup) error {
	people := s.generate.people(crowdPeople)
	channels := newChannels(people, crowdChannels, crowdMembers)
	if err := s.record(joinTime, 1, func(int) (time.Duration, error) { return s.join(channels, s.generate.stamp()) }); err != nil {
		return err
	}
	if err := delay.Sleep(ctx, settleTime); err != nil {
		return err
	}
	memory, err := s.bouncer.memory()
	if err != nil {
		return err
	}
	s.figures[joinedMemory] = memory

	if err := s.record(attachTime, 5, func(i int) (time.Duration, error) {
		ctx, leave := context.WithCancel(ctx)
		defer leave()
		_, took, err := attach(ctx, s.bouncer.addr, firstUser, fmt.Sprint("visitor", i), channels)
		return took, err
	}); err != nil {
		return err
	}
	if err := s.secondDeviceAsks(ctx, channels); err != nil {
		return err
	}
	return s.record(splitTime, 1, func(int) (time.Duration, error) { return s.split(people) })
}

// join has the server put the user in channels, and times their way to the device.
func (s session) join(channels []*channel, stamp string) (time.Duration, error) {
	lines := s.upstream.joinLines(channels, stamp)
	return s.device.timed(func() { s.upstream.send(lines) }, namesOf(channels))
}

// namesOf checks that as many members are listed as the channels have.
func namesOf(channels []*channel) check {
	got, ended := 0, 0
	return func(l line) (bool, error) {
		if l.is("353") {
			got += bytes.Count(bytes.TrimSpace(l.after(3)), []byte(" ")) + 1
		} else if l.is("366") {
			ended++
		}
		if ended == len(channels) && got != memberships(channels) {
			return false, fmt.Errorf("got %d names, want %d", got, memberships(channels))
		}
		return ended == len(channels), nil
	}
}

// memberships counts memberships, the user's own included.
func memberships(channels []*channel) (n int) {
	for _, c := range channels {
		n += len(c.members) + 1
	}
	return n
}

func (s *setup) secondDeviceAsks(ctx context.Context, channels []*channel) error {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	three := []*channel{channels[0], channels[len(channels)/3], channels[2*len(channels)/3]}
	if _, err := s.device.askModeAndWho(three); err != nil {
		return fmt.Errorf("the first device's MODE and WHO: %w", err)
	}
	phone, _, err := attach(ctx, s.bouncer.addr, firstUser, "phone", channels)
	if err != nil {
		return err
	}
	before := s.upstream.queriesOf(three)
	if err := s.record(whoTime, 1, func(int) (time.Duration, error) { return phone.askModeAndWho(three) }); err != nil {
		return err
	}
	s.figures[whoCommands] = float64(s.upstream.queriesOf(three) - before)
	return nil
}

// askModeAndWho asks what a client asks of the channels that it finds itself in.
func (d *device) askModeAndWho(channels []*channel) (time.Duration, error) {
	modes, rows, ended := 0, 0, 0
	return d.timed(func() {
		for _, c := range channels {
			d.send("MODE %[1]s\r\nWHO %[1]s", c.name)
		}
	}, func(l line) (bool, error) {
		switch string(l.command) {
		case "324":
			modes++
		case "352":
			rows++
		case "315":
			ended++
			if ended == len(channels) && rows != memberships(channels) {
				return false, fmt.Errorf("got %d rows, want %d", rows, memberships(channels))
			}
		}
		return ended == len(channels) && modes >= len(channels), nil
	})
}

// split has people from all over the channels quit.
func (s *setup) split(people []person) (time.Duration, error) {
	var lines []byte
	for i := range splitPeople {
		lines = fmt.Appendf(lines, "@time=%s :%s QUIT :hub.test leaf.test\r\n", s.generate.stamp(), people[i*len(people)/splitPeople])
	}
	quits := 0
	return s.device.timed(func() { s.upstream.send(lines) }, func(l line) (bool, error) {
		if l.is("QUIT") {
			quits++
		}
		return quits == splitPeople, nil
	})
}
