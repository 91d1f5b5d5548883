package main

import (
	"context"
	"fmt"
	"os"
	"time"
)

const (
	// idleTimeout bounds a wait in which nothing happens.
	idleTimeout = time.Minute
	// settleTime is how long a bouncer is left alone before its size is taken.
	settleTime = 3 * time.Second
)

// A workload measures several rows on one fresh bouncer.
type workload struct {
	name  string
	run   func(context.Context, *setup) error
	alone bool // for Sluice only
	// usual is set if it runs without being asked for, although it is for Sluice only.
	usual bool
}

// A setup is a bouncer that has connected its user to the server, and a device of theirs.
type setup struct {
	session

	server   *server
	bouncer  *bouncer
	generate *generator
	figures  figures
}

// A session is both ends of one user's bouncer.
type session struct {
	upstream *upstream
	device   *device
}

// measure also returns the figures that were taken before an error.
func (w *workload) measure(ctx context.Context, p program) (figures, error) {
	ctx, cancel := context.WithCancel(ctx) // closes every socket
	defer cancel()
	dir, err := os.MkdirTemp("", "sluice-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	s := &setup{generate: newGenerator(), figures: figures{}}
	if s.server, err = newServer(ctx); err != nil {
		return nil, err
	}
	if s.bouncer, err = newBouncer(p, dir, s.server.addr); err != nil {
		return nil, err
	}
	defer s.bouncer.stop()
	if err = p.install(ctx, s.bouncer); err == nil {
		s.session, err = s.connect(ctx, firstUser)
	}
	if err == nil {
		err = w.run(ctx, s)
	}
	if err != nil {
		return s.figures, fmt.Errorf("%w\n%s", err, s.bouncer.lastOutput())
	}
	return s.figures, nil
}

// connect waits for the bouncer to connect the user who was added last, and attaches a device.
func (s *setup) connect(ctx context.Context, user string) (session, error) {
	u, err := receive(ctx, s.server.arrivals)
	if err != nil {
		return session{}, fmt.Errorf("waiting for the bouncer to connect: %w", err)
	}
	d, _, err := attach(ctx, s.bouncer.addr, user, "laptop", nil)
	return session{u, d}, err
}

func receive[T any](ctx context.Context, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
	case <-time.After(idleTimeout):
		err = os.ErrDeadlineExceeded
	case <-ctx.Done():
		err = ctx.Err()
	}
	return value, err
}

// medianOf returns the median of n times.
func medianOf(n int, measure func(i int) (time.Duration, error)) (float64, error) {
	samples := make([]float64, n)
	for i := range samples {
		took, err := measure(i)
		if err != nil {
			return 0, err
		}
		samples[i] = float64(took)
	}
	return percentile(samples, 50), nil
}

// record takes the median of n times as the figure of a row.
func (s *setup) record(name string, n int, measure func(i int) (time.Duration, error)) error {
	median, err := medianOf(n, measure)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	s.figures[name] = median
	return nil
}
