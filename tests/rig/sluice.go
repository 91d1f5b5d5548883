package rig

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A Sluice runs the binary on one data folder.
type Sluice struct {
	Data string // does not exist until the binary makes it
	// TmuxConfig is added to the configuration of each [Sluice.Terminal].
	TmuxConfig string
	// Env holds further variables for the commands.
	Env []string

	tb   testing.TB
	home string
}

// NewSluice returns an installation with no data and no configuration.
func NewSluice(tb testing.TB) *Sluice {
	tb.Helper()
	if executable == "" {
		tb.Fatal("TestMain must call rig.Main")
	}
	if err := dependOnSources(); err != nil {
		tb.Fatal(err)
	}
	home := shortTempDir(tb)
	return &Sluice{Data: filepath.Join(home, "data"), tb: tb, home: home}
}

// A Result is what a finished command left behind.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Try runs a command that may fail.
func (s *Sluice) Try(stdin string, args ...string) Result {
	s.tb.Helper()
	ctx, cancel := context.WithTimeout(s.tb.Context(), patience)
	defer cancel()

	var stdout, stderr strings.Builder
	cmd := s.command(ctx, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
		s.tb.Fatalf("sluice %q: %v\n%s", args, err, &stderr)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Run runs a command that must succeed, and returns its standard output.
func (s *Sluice) Run(args ...string) string {
	s.tb.Helper()
	return s.RunWithInput("", args...)
}

// RunWithInput is Run for a command that reads standard input.
func (s *Sluice) RunWithInput(stdin string, args ...string) string {
	s.tb.Helper()
	result := s.Try(stdin, args...)
	if result.ExitCode != 0 {
		s.tb.Fatalf("sluice %q: exit code %d\n%s", args, result.ExitCode, result.Stderr)
	}
	return result.Stdout
}

func (s *Sluice) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, executable, append([]string{"--data", s.Data}, args...)...)
	cmd.Env = append(os.Environ(), "HOME="+s.home, "XDG_CONFIG_HOME="+s.home, "XDG_CONFIG_DIRS="+s.home)
	cmd.Env = append(cmd.Env, s.Env...)
	return cmd
}

// SocketPath returns a path that is short enough for a Unix socket.
func (s *Sluice) SocketPath() string { return filepath.Join(s.home, "irc.sock") }
