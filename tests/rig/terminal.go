package rig

import (
	"context"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

const (
	tmuxConfig = "set -g status off\nset -g default-terminal screen-256color\n"

	// tmux can miss the end of a pane's process, so a shell reports it, and then keeps the screen.
	exitMark  = "exit code "
	reporting = `trap : INT; "$@"; code=$?; trap '' INT; echo "` + exitMark + `$code"; exec cat`
)

// A Terminal is a program running in a tmux of its own.
type Terminal struct {
	// TempDir is the program's TMPDIR.
	TempDir string

	tb     testing.TB
	socket string
}

// Terminal runs a command on a screen of that size.
func (s *Sluice) Terminal(width, height int, args ...string) *Terminal {
	s.tb.Helper()
	program := s.command(context.Background(), args...)
	program.Env = append(program.Env, "XDG_STATE_HOME="+s.home, "XDG_CACHE_HOME="+s.home)
	t := newTerminal(s.tb, width, height, s.TmuxConfig, program)
	// The program must be gone before its folders are removed.
	s.tb.Cleanup(func() {
		t.Await("Ctrl+C to end the program", func(screen string) bool {
			t.Press("C-c")
			return strings.Contains(screen, exitMark)
		})
	})
	return t
}

func newTerminal(tb testing.TB, width, height int, extraConfig string, program *exec.Cmd) *Terminal {
	tb.Helper()
	path := locate(tb, "tmux", true)
	dir := shortTempDir(tb)
	t := &Terminal{TempDir: shortTempDir(tb), tb: tb, socket: filepath.Join(dir, "socket")}
	config := filepath.Join(dir, "tmux.conf")
	writeFile(tb, config, []byte(tmuxConfig+extraConfig))

	// In the foreground the server is our child, and ends with the test.
	server := exec.CommandContext(context.Background(), path, "-u", "-S", t.socket, "-f", config, "-D")
	server.Env = append(program.Environ(), "TMPDIR="+t.TempDir, "LC_ALL=C.UTF-8")
	start(tb, server)
	if !poll(func() bool { return t.command("start-server").Run() == nil }) {
		tb.Fatalf("starting tmux: %v", errTimeout)
	}
	t.tmux(append([]string{"new-session", "-d", "-x", strconv.Itoa(width), "-y", strconv.Itoa(height), "sh", "-c", reporting, "sh"}, program.Args...)...)
	return t
}

func (t *Terminal) command(args ...string) *exec.Cmd {
	return exec.CommandContext(context.Background(), "tmux", append([]string{"-u", "-N", "-S", t.socket}, args...)...)
}

func (t *Terminal) tmux(args ...string) string {
	t.tb.Helper()
	out, err := t.command(args...).CombinedOutput()
	if err != nil {
		t.tb.Fatalf("tmux %q: %v\n%s", args, err, out)
	}
	return string(out)
}

// Press sends keys in one burst. They have tmux's names, such as "Enter", "C-k" and "M-NPage".
func (t *Terminal) Press(keys ...string) {
	t.tb.Helper()
	t.tmux(append([]string{"send-keys"}, keys...)...)
}

// Enter types a line and presses Enter.
func (t *Terminal) Enter(line string) {
	t.tb.Helper()
	t.Press("-l", "--", line+"\r")
}

// Screen returns the text that is shown now.
func (t *Terminal) Screen() string {
	t.tb.Helper()
	return t.tmux("capture-pane", "-p")
}

// Styled is like [Terminal.Screen], with the escape sequences of colours.
func (t *Terminal) Styled() string {
	t.tb.Helper()
	return t.tmux("capture-pane", "-p", "-e")
}

// Title returns the title that the program has set.
func (t *Terminal) Title() string {
	t.tb.Helper()
	return strings.TrimSpace(t.tmux("display-message", "-p", "#{pane_title}"))
}

// Await waits for a screen that passes a test, and returns it.
func (t *Terminal) Await(what string, passes func(screen string) bool) (screen string) {
	t.tb.Helper()
	passed := poll(func() bool {
		screen = t.Screen()
		return passes(screen)
	})
	if !passed {
		t.tb.Fatalf("waiting for %s: %v\n%s", what, errTimeout, screen)
	}
	return screen
}

// Shows waits for a screen that has texts, in that order, and returns it.
func (t *Terminal) Shows(texts ...string) string {
	t.tb.Helper()
	return t.Await(strings.Join(texts, ", then "), func(rest string) (found bool) {
		for _, text := range texts {
			if _, rest, found = strings.Cut(rest, text); !found {
				break
			}
		}
		return found
	})
}

// Clears waits until text is not on the screen.
func (t *Terminal) Clears(text string) {
	t.tb.Helper()
	t.Await(text+" to go", func(screen string) bool { return !strings.Contains(screen, text) })
}

// Quit types /quit, and fails the test unless the exit code is zero.
func (t *Terminal) Quit() {
	t.tb.Helper()
	t.Enter("/quit")
	if screen := t.Shows(exitMark); !strings.Contains(screen, exitMark+"0\n") {
		t.tb.Fatalf("it failed:\n%s", screen)
	}
}
