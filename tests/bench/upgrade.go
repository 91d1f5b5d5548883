package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/delay"
)

// measureUpgrade upgrades a bouncer of 1,000 users amid their traffic, which is over TLS. Each device
// connects again as soon as it is told to, and must get every message once. One more device never answers.
func measureUpgrade(ctx context.Context, s *setup) error {
	const seconds, upgradeAfter = 10, 4 * time.Second
	count, rate := scaled(1000), scaled(2000)
	if err := s.server.useTLS(ctx); err != nil {
		return err
	}
	sessions, messages, err := s.populate(ctx, count, count, rate*seconds/count)
	if err != nil {
		return err
	}
	silent, err := new(net.Dialer).DialContext(ctx, "tcp", s.bouncer.addr)
	if err != nil {
		return err
	}
	defer silent.Close()
	(&device{conn: silent}).logIn(firstUser, "phone", nil)
	sent := make([][]atomic.Int64, count)
	var worst longest
	group, groupCtx := errgroup.WithContext(ctx)
	for k, each := range sessions {
		sent[k] = make([]atomic.Int64, len(messages[k]))
		check := inChannelOrder(messages[k], func(i int) { worst.note(time.Since(time.Unix(0, sent[k][i].Load()))) })
		w := each.device.watch(check)
		group.Go(func() error {
			if each.device.await(w) == nil {
				return errors.New("a device was not disconnected")
			}
			_ = each.device.conn.Close() // as a client does
			return s.catchUp(groupCtx, userName(k), check)
		})
	}
	group.Go(func() error {
		if err := delay.Sleep(groupCtx, upgradeAfter); err != nil {
			return err
		}
		_, err := admin.Upgrade(groupCtx, s.bouncer.data, "")
		return err
	})
	start := time.Now()
	for i := range count * len(messages[0]) {
		time.Sleep(time.Until(start.Add(time.Duration(i) * time.Second / time.Duration(rate))))
		k, now := i%count, time.Now().UnixNano()
		sent[k][i/count].Store(now)
		sessions[k].upstream.send(fmt.Appendf(nil, "%sPING :%s%d\r\n", messages[k][i/count].line, timedPing, now))
	}
	if err := group.Wait(); err != nil {
		return err
	}
	s.figures[upgradeDrops], s.figures[upgradeRead], s.figures[upgradeDelivered] = float64(s.server.ended.Load()), s.server.pongs.value(), worst.value()
	s.figures[upgradeLeft], err = s.bouncer.memory()
	return err
}

// inChannelOrder is like [inOrder], but lets one channel's messages overtake another's, as they do in playback.
func inChannelOrder(messages []message, arrived func(i int)) check {
	waiting, left := map[string][]int{}, len(messages)
	for i, m := range messages {
		waiting[m.channel.name] = append(waiting[m.channel.name], i)
	}
	return func(l line) (bool, error) {
		if !l.is("PRIVMSG") {
			return false, nil
		}
		target, _ := cutWord(l.params)
		next := waiting[string(target)]
		if len(next) == 0 || !bytes.Equal(l.after(1), messages[next[0]].text) {
			return false, fmt.Errorf("%q is repeated, or one before it is lost", l.params)
		}
		arrived(next[0])
		waiting[string(target)], left = next[1:], left-1
		return left == 0, nil
	}
}

// catchUp logs a device in again, and shows check what it is then sent.
func (s *setup) catchUp(ctx context.Context, user string, c check) error {
	d, err := dialDevice(ctx, s.bouncer.addr)
	if err != nil {
		return err
	}
	w := d.watch(c)
	d.logIn(user, "laptop", playbackCaps)
	return d.await(w)
}

// A longest holds the longest of some times.
type longest struct {
	mu   sync.Mutex
	time time.Duration
}

func (l *longest) note(d time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.time = max(l.time, d)
}

func (l *longest) value() float64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return float64(l.time)
}
