package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/sluice/tests/rig"
)

// A cliff is traffic off the usual path, which must cost about as much as any other.
type cliff struct {
	name string
	// prepare brings the bouncer to where the traffic starts. It returns a function
	// that causes the traffic, and how many messages or commands that is.
	prepare func(ctx context.Context, s *setup, scale int) (cause func() error, count int, err error)
}

var cliffs = []cliff{
	{"plain", preparePlain},
	{"stamped before JOIN", prepareOld},
	{"backfill, 1 a second", prepareBackfill(time.Second)},
	{"backfill, 50,000 a second", prepareBackfill(20 * time.Microsecond)},
	{"mentions", prepareMentions},
	{"REDACT", prepareRedactions},
	{"repeated JOIN", prepareJoins},
	{"nick changes", prepareNickChanges},
}

// cliffRows returns, for each cliff at its usual size and at ten times that, its CPU time and another user's worst delay.
func cliffRows() (rows []row) {
	const mostCPU = 3 * 8 // µs: three times that of plain relay
	for _, c := range cliffs {
		for _, scale := range []int{1, 10} {
			name := fmt.Sprintf("cliff: %s x%d", c.name, scale)
			w := &workload{name: name, alone: true, usual: true, run: func(ctx context.Context, s *setup) error { return c.measure(ctx, s, name, scale) }}
			rows = append(rows, row{name, w, micros, []target{{most: mostCPU}}}, row{name + ", other user", w, millis, []target{{most: 50}}})
		}
	}
	return rows
}

func (c cliff) measure(ctx context.Context, s *setup, name string, scale int) error {
	const otherUser = "bob"
	if err := addSluiceUser(ctx, s.bouncer, otherUser); err != nil {
		return err
	}
	other, err := s.connect(ctx, otherUser)
	if err != nil {
		return err
	}
	cause, count, err := c.prepare(ctx, s, scale)
	if err != nil {
		return err
	}
	before, err := s.bouncer.cpuWhenIdle(ctx)
	if err != nil {
		return err
	}
	var after time.Duration
	worst, err := other.worstDelay(ctx, func() (err error) {
		if err = cause(); err == nil {
			after, err = s.bouncer.cpuWhenIdle(ctx)
		}
		return err
	})
	if err == nil {
		s.figures[name], s.figures[name+", other user"] = float64(after-before)/float64(count), float64(worst)
	}
	return err
}

// worstDelay relays a message every 40 ms while work runs, and returns the longest that one took.
func (s session) worstDelay(ctx context.Context, work func() error) (worst time.Duration, err error) {
	ended := make(chan error, 1)
	go func() { ended <- work() }()
	for tick := time.Tick(40 * time.Millisecond); ; {
		select {
		case err := <-ended:
			return worst, err
		case <-ctx.Done():
			return 0, ctx.Err()
		case <-tick:
		}
		took, err := s.device.timed(func() { s.upstream.send(fmt.Appendf(nil, ":bo!b@h PRIVMSG %s :hello\r\n", s.upstream.nick)) }, counting("PRIVMSG", 1))
		if err != nil {
			return 0, err
		}
		worst = max(worst, took)
	}
}

// cpuWhenIdle returns the CPU time that the bouncer has used, once it has finished its background work.
func (b *bouncer) cpuWhenIdle(ctx context.Context) (time.Duration, error) {
	// A checkpoint follows a second after the traffic.
	const window, idle = 2200 * time.Millisecond, 40 * time.Millisecond
	for before, err := rig.CPUTime(b.process.Pid); ; {
		if err == nil {
			err = pause(ctx, window)
		}
		if err != nil {
			return 0, err
		}
		var now time.Duration
		if now, err = rig.CPUTime(b.process.Pid); err == nil && now-before <= idle {
			return before, nil
		}
		before = now
	}
}

// counting checks that n lines of a command arrive.
func counting(command string, n int) check {
	return func(l line) (bool, error) {
		if l.is(command) {
			n--
		}
		return n == 0, nil
	}
}

// enter joins n small channels now.
func (s *setup) enter(n int) ([]*channel, error) {
	channels := newChannels(s.generate.people(10), n, 2)
	lines := s.upstream.joinLines(channels, time.Now().UTC().Format(timeFormat))
	_, err := s.device.timed(func() { s.upstream.send(lines) }, namesOf(channels))
	return channels, err
}

// chatter returns n messages to #room0 with ids, stamped twenty to the millisecond from start.
func chatter(n int, start time.Time, text string) (lines []byte) {
	for i := range n {
		stamp := start.Add(time.Duration(i) * time.Millisecond / 20).UTC().Format(timeFormat)
		lines = fmt.Appendf(lines, "@time=%s;msgid=id%d :bo!b@h PRIVMSG #room0 :%s %d\r\n", stamp, i, text, i)
	}
	return lines
}

// relaying returns a function that sends lines, and waits until the device has n of a command.
func (s *setup) relaying(lines []byte, command string, n int) func() error {
	return func() error {
		_, err := s.device.timed(func() { s.upstream.send(lines) }, counting(command, n))
		return err
	}
}

func preparePlain(_ context.Context, s *setup, scale int) (func() error, int, error) {
	n := 30_000 * scale
	_, err := s.enter(1)
	return s.relaying(chatter(n, time.Now(), "just now"), "PRIVMSG", n), n, err
}

func prepareOld(_ context.Context, s *setup, scale int) (func() error, int, error) {
	n := 30_000 * scale
	_, err := s.enter(1)
	return s.relaying(chatter(n, time.Now().Add(-24*time.Hour), "yesterday"), "PRIVMSG", n), n, err
}

func prepareMentions(ctx context.Context, s *setup, scale int) (func() error, int, error) {
	n := 10_000 * scale
	_, err := s.enter(1)
	s.device.send("QUIT")
	lines := chatter(n, time.Now(), s.upstream.nick+": look")
	return func() error { return s.sendAndConfirm(ctx, lines) }, n, err
}

// prepareRedactions redacts recent and unknown ids by turns.
func prepareRedactions(ctx context.Context, s *setup, scale int) (func() error, int, error) {
	const n = 5000
	stored := 50_000 * scale
	if _, err := s.enter(1); err != nil {
		return nil, 0, err
	}
	var lines []byte
	for i := range n / 2 {
		lines = fmt.Appendf(lines, ":bo!b@h REDACT #room0 id%d\r\n:bo!b@h REDACT #room0 unknown%d\r\n", stored-1-i, i)
	}
	return func() error { return s.sendAndConfirm(ctx, lines) }, n, s.relaying(chatter(stored, time.Now(), "soon gone"), "PRIVMSG", stored)()
}

// prepareJoins has the device join the channels that the user is in, as clients do on each connection.
func prepareJoins(_ context.Context, s *setup, scale int) (func() error, int, error) {
	const rounds = 20
	channels, err := s.enter(200 * scale)
	var lines []string
	for _, c := range channels {
		lines = append(lines, "JOIN "+c.name)
	}
	return func() error {
		_, err := s.device.timed(func() { s.device.send("%s\r\nPING end", strings.Join(slices.Repeat(lines, rounds), "\r\n")) }, counting("PONG", 1))
		return err
	}, rounds * len(channels), err
}

// prepareNickChanges renames someone who is in 1,000 channels. It counts a record in each.
func prepareNickChanges(_ context.Context, s *setup, scale int) (func() error, int, error) {
	n := 200 * scale
	channels, err := s.enter(1000)
	var joins, changes []byte
	for _, c := range channels {
		joins = fmt.Appendf(joins, ":nick0!n@h JOIN %s * :Nick\r\n", c.name)
	}
	for i := range n {
		changes = fmt.Appendf(changes, ":nick%d!n@h NICK nick%d\r\n", i, i+1)
	}
	if err == nil {
		err = s.relaying(joins, "JOIN", len(channels))()
	}
	return s.relaying(changes, "NICK", n), n * len(channels), err
}

// sendAndConfirm sends lines, and waits until the bouncer has read them.
func (s *setup) sendAndConfirm(ctx context.Context, lines []byte) error {
	s.upstream.send(append(lines, "PING :welcomed\r\n"...))
	_, err := receive(ctx, s.server.arrivals)
	return err
}
