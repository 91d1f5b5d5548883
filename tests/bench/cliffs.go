package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/sluice/internal/delay"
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
	{"backfill, 50 a second", prepareBackfill(20 * time.Millisecond)},
	{"backfill, 50,000 a second", prepareBackfill(20 * time.Microsecond)},
	{"mentions", prepareMentions},
	{"REDACT", prepareRedactions},
	{"catching up, 1 channel", prepareCatchUp(1)},
	{"catching up, 1,000 channels", prepareCatchUp(1000)},
	{"repeated JOIN", prepareJoins},
	{"nick changes", prepareNickChanges},
}

// otherUsersDelay ends the name of the row that has the worst delay of a user who has no part in the traffic.
const otherUsersDelay = ", other user"

// cliffRows returns, for each cliff at its usual size and at ten times that, its CPU time and another user's worst delay.
func cliffRows() (rows []row) {
	add := func(title string, u unit, most float64, measure func(ctx context.Context, s *setup, name string, scale int) error) {
		for _, scale := range []int{1, 10} {
			name := fmt.Sprintf("cliff: %s x%d", title, scale)
			w := &workload{name: name, alone: true, usual: true, run: func(ctx context.Context, s *setup) error { return measure(ctx, s, name, scale) }}
			rows = append(rows, row{name, w, u, []target{{most: most}}}, row{name + otherUsersDelay, w, millis, []target{{most: 50}}})
		}
	}
	const mostCPU = 3 * 8 // µs: three times that of plain relay
	for _, c := range cliffs {
		add(c.name, micros, mostCPU, c.measure)
	}
	add("logins, against all cores", times, 1.25, measureLogins)
	return rows
}

func (s *setup) connectOtherUser(ctx context.Context) (session, error) {
	const name = "bob"
	if err := addSluiceUser(ctx, s.bouncer, name); err != nil {
		return session{}, err
	}
	return s.connect(ctx, name)
}

func (c cliff) measure(ctx context.Context, s *setup, name string, scale int) error {
	other, err := s.connectOtherUser(ctx)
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
		s.figures[name], s.figures[name+otherUsersDelay] = float64(after-before)/float64(count), float64(worst)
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
			err = delay.Sleep(ctx, window)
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

// chatter returns n messages with ids, to each of some channels in turn, stamped twenty to the millisecond from start.
func chatter(n, channels int, start time.Time, text string) (lines []byte) {
	for i := range n {
		stamp := start.Add(time.Duration(i) * time.Millisecond / 20).UTC().Format(timeFormat)
		lines = fmt.Appendf(lines, "@time=%s;msgid=id%d :bo!b@h PRIVMSG #room%d :%s %d\r\n", stamp, i, i%channels, text, i)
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
	return s.relaying(chatter(n, 1, time.Now(), "just now"), "PRIVMSG", n), n, err
}

func prepareOld(_ context.Context, s *setup, scale int) (func() error, int, error) {
	n := 30_000 * scale
	_, err := s.enter(1)
	return s.relaying(chatter(n, 1, time.Now().Add(-24*time.Hour), "yesterday"), "PRIVMSG", n), n, err
}

func prepareMentions(ctx context.Context, s *setup, scale int) (func() error, int, error) {
	n := 10_000 * scale
	_, err := s.enter(1)
	s.device.send("QUIT")
	lines := chatter(n, 1, time.Now(), s.upstream.nick+": look")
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
	return func() error { return s.sendAndConfirm(ctx, lines) }, n, s.relaying(chatter(stored, 1, time.Now(), "soon gone"), "PRIVMSG", stored)()
}

// prepareCatchUp returns the preparation of a device that reads nothing while messages arrive in some channels.
func prepareCatchUp(channels int) func(context.Context, *setup, int) (func() error, int, error) {
	return func(ctx context.Context, s *setup, scale int) (func() error, int, error) {
		n := 200_000 * scale
		if _, err := s.enter(channels); err != nil {
			return nil, 0, err
		}
		stalled, resume := context.WithCancel(ctx)
		count := counting("PRIVMSG", n)
		w := s.device.watch(func(l line) (bool, error) {
			<-stalled.Done()
			return count(l)
		})
		return func() error {
			resume()
			return s.device.await(w)
		}, n, s.sendAndConfirm(ctx, chatter(n, channels, time.Now(), "while you were slow"))
	}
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
