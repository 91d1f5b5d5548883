package rig

import (
	"context"
	"strings"
	"syscall"
)

// A Bouncer is a running "sluice serve", or "sluice replay --serve".
type Bouncer struct {
	Addr string

	process *process
	stopped bool
}

// Serve starts the bouncer and waits until it listens. The test fails unless
// the bouncer stops cleanly when the test ends.
func (s *Sluice) Serve() *Bouncer {
	s.tb.Helper()
	return s.ServeWith()
}

// ServeWith is like [Sluice.Serve] with more flags. The plain listener stays.
func (s *Sluice) ServeWith(flags ...string) *Bouncer {
	s.tb.Helper()
	return s.listen(append([]string{"serve", "--listen", "irc://127.0.0.1:0"}, flags...)...)
}

// ServeFrom starts the bouncer with only a config file, which must have a plain listener.
func (s *Sluice) ServeFrom(config string) *Bouncer {
	s.tb.Helper()
	return s.listen("serve", "--config", config)
}

// ServeLog is like [Sluice.Serve] for the replay of a log.
func (s *Sluice) ServeLog(path string, flags ...string) *Bouncer {
	s.tb.Helper()
	return s.listen(append([]string{"replay", path, "--serve", "0"}, flags...)...)
}

func (s *Sluice) listen(args ...string) *Bouncer {
	s.tb.Helper()
	b := &Bouncer{process: start(s.tb, s.command(context.Background(), args...))}
	b.Addr = b.AddrOf("irc")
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

// Reload sends SIGHUP.
func (b *Bouncer) Reload() {
	b.process.tb.Helper()
	if err := b.process.cmd.Process.Signal(syscall.SIGHUP); err != nil {
		b.process.tb.Fatal(err)
	}
}

// Kill sends SIGKILL and waits until the process is gone.
func (b *Bouncer) Kill() {
	b.stopped = true
	b.process.kill()
}

// Stop sends SIGTERM and fails the test unless the exit code is zero.
func (b *Bouncer) Stop() {
	b.process.tb.Helper()
	if b.stopped {
		return
	}
	b.stopped = true
	if err := b.process.terminate(); err != nil {
		b.process.tb.Errorf("stopping sluice: %v", err)
	}
}

// PID returns the id of the process.
func (b *Bouncer) PID() int { return b.process.cmd.Process.Pid }

// AddrOf returns the address of the first listener of a scheme.
func (b *Bouncer) AddrOf(scheme string) string {
	b.process.tb.Helper()
	announcement := "Listening on " + scheme + "://"
	return strings.TrimPrefix(b.AwaitOutput(announcement), announcement)
}

// Log returns the lines of standard error so far.
func (b *Bouncer) Log() []string { return b.process.stderr.lines.all() }

// Output returns the lines of standard output so far.
func (b *Bouncer) Output() []string { return b.process.stdout.lines.all() }
