package rig

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Script writes a shell script for "sluice upgrade" to run, and returns its path. $SLUICE is the binary.
func (s *Sluice) Script(name, text string) string {
	s.tb.Helper()
	path := filepath.Join(s.home, name)
	// A fork by another test, while the file is open for writing, would make it impossible to run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, []byte("#!/bin/sh\nSLUICE='"+executable+"'\n"+text+"\n"), 0o700); err != nil {
		s.tb.Fatal(err)
	}
	return path
}

// Processes returns the ids of the process that serves and of the older ones, newest
// first. They are killed if the test fails.
func (s *Sluice) Processes() (pids []int) {
	s.tb.Helper()
	var status struct{ Processes []struct{ PID int } }
	if err := json.Unmarshal([]byte(s.Run("status", "--json")), &status); err != nil {
		s.tb.Fatal(err)
	}
	for _, p := range status.Processes {
		pids = append(pids, p.PID)
		if process, err := os.FindProcess(p.PID); err == nil {
			s.tb.Cleanup(func() {
				if s.tb.Failed() {
					_ = process.Kill() // It may have exited.
				}
			})
		}
	}
	return pids
}

// AwaitExit waits until none of some processes runs.
func (s *Sluice) AwaitExit(pids ...int) {
	s.tb.Helper()
	for _, pid := range pids {
		if !poll(func() bool { return !isRunning(pid) }) {
			s.tb.Fatalf("waiting for process %d to exit: %v", pid, errTimeout)
		}
	}
}

// isRunning is false for a zombie, where the system shows those.
func isRunning(pid int) bool {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}

// Wait returns the exit code of the process that was started, once it and its successors have exited.
func (b *Bouncer) Wait() int {
	b.process.tb.Helper()
	b.stopped = true
	if !poll(b.process.hasExited) {
		b.process.tb.Fatalf("waiting for sluice to exit: %v", errTimeout)
	}
	return b.process.cmd.ProcessState.ExitCode()
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}
