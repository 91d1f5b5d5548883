package rig

import (
	"strings"
	"time"
)

// Usage is what a command has cost.
type Usage struct {
	CPU time.Duration
	// PeakMemory is the most that [AnonymousMemory] gave, sampled every 10 ms.
	PeakMemory uint64
}

// Measure runs a command that must succeed, however long it takes.
func (s *Sluice) Measure(args ...string) (usage Usage) {
	s.tb.Helper()
	var stderr strings.Builder
	cmd := s.command(s.tb.Context(), args...)
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		s.tb.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case <-time.After(10 * time.Millisecond):
			size, _ := AnonymousMemory(cmd.Process.Pid) // it may have just exited
			usage.PeakMemory = max(usage.PeakMemory, size)
		case err := <-done:
			if err != nil {
				s.tb.Fatalf("sluice %q: %v\n%s", args, err, &stderr)
			}
			usage.CPU = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			return usage
		}
	}
}
