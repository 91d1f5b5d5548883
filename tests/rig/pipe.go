package rig

import (
	"bufio"
	"context"
	"os"
	"strings"
	"sync"
	"testing/iotest"
	"time"
)

// A Pipe is a running command whose output is read as a shell's "read" does, with nothing taken ahead of the line.
type Pipe struct {
	Lines *bufio.Reader
	// Close closes the pipe, and fails the test unless the command then ends with exit code zero.
	Close func()
}

// Pipe starts a command that goes on printing.
func (s *Sluice) Pipe(args ...string) *Pipe {
	s.tb.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		s.tb.Fatal(err)
	}
	defer w.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	var stderr strings.Builder
	cmd := s.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = w, &stderr
	dieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		s.tb.Fatal(err)
	}
	_ = r.SetReadDeadline(time.Now().Add(patience)) // a pipe has deadlines
	p := &Pipe{Lines: bufio.NewReader(iotest.OneByteReader(r))}
	p.Close = sync.OnceFunc(func() {
		defer cancel()
		_ = r.Close() // Nothing was written.
		if err := cmd.Wait(); err != nil {
			s.tb.Errorf("sluice %q: %v\n%s", args, err, &stderr)
		}
	})
	s.tb.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt) // It may have exited already.
		p.Close()
	})
	return p
}

// AwaitOutput runs a command until its output contains text.
func (s *Sluice) AwaitOutput(text string, args ...string) {
	s.tb.Helper()
	if !poll(func() bool { return strings.Contains(s.Run(args...), text) }) {
		s.tb.Fatalf("waiting for sluice %q to print %q: %v", args, text, errTimeout)
	}
}
