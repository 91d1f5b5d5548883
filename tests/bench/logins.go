package main

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"example.com/sluice/tests/rig"
)

// measureLogins logs in from one address, 99 at a time. Hashing a password is slow on purpose, so the figure
// is the time taken against what the same CPU time would take on every core. One at a time, it is the number of cores.
func measureLogins(ctx context.Context, s *setup, name string, scale int) error {
	const atOnce = 99
	other, err := s.connectOtherUser(ctx)
	if err != nil {
		return err
	}
	before, err := s.bouncer.cpuWhenIdle(ctx)
	if err != nil {
		return err
	}
	start := time.Now()
	worst, err := other.worstDelay(ctx, func() error {
		var clients sync.WaitGroup
		failures := make([]error, atOnce)
		for i := range failures {
			clients.Go(func() { failures[i] = s.logIn(ctx, scale) })
		}
		clients.Wait()
		return errors.Join(failures...)
	})
	if err != nil {
		return err
	}
	took := time.Since(start)
	after, err := rig.CPUTime(s.bouncer.process.Pid)
	if err == nil {
		s.figures[name], s.figures[name+otherUsersDelay] = float64(took)*float64(runtime.GOMAXPROCS(0))/float64(after-before), float64(worst)
	}
	return err
}

// logIn connects and disconnects a device n times.
func (s *setup) logIn(ctx context.Context, n int) error {
	for range n {
		d, _, err := attach(ctx, s.bouncer.addr, firstUser, "phone", nil)
		if err != nil {
			return err
		}
		if err := d.conn.Close(); err != nil {
			return err
		}
	}
	return nil
}
