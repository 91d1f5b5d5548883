package rig

import (
	"context"
	"strings"
)

// A Bouncer is a running "sluice serve".
type Bouncer struct {
	Addr string

	process *process
	stopped bool
}

// Serve starts the bouncer and waits until it listens. The test fails unless
// the bouncer stops cleanly when the test ends.
func (s *Sluice) Serve() *Bouncer {
	s.tb.Helper()
	const announcement = "Listening on irc://"
	p := start(s.tb, s.command(context.Background(), "serve", "--listen", "irc://127.0.0.1:0"))
	b := &Bouncer{Addr: strings.TrimPrefix(p.await(&p.stdout, announcement), announcement), process: p}
	s.tb.Cleanup(b.Stop)
	return b
}

// AwaitOutput returns the first line of standard output that contains text.
func (b *Bouncer) AwaitOutput(text string) string {
	b.process.tb.Helper()
	return b.process.await(&b.process.stdout, text)
}

// AwaitLog returns the first line of standard error that contains text.
func (b *Bouncer) AwaitLog(text string) string {
	b.process.tb.Helper()
	return b.process.await(&b.process.stderr, text)
}

// Stop sends SIGTERM and fails the test unless the exit code is zero.
func (b *Bouncer) Stop() {
	b.process.tb.Helper()
	if b.stopped {
		return
	}
	b.stopped = true
	if err := b.process.terminate(); err != nil {
		b.process.tb.Errorf("stopping sluice serve: %v", err)
	}
}
