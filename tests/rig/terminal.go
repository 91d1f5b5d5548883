package rig

import (
	"context"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	tmuxConfig = "set -g status off\nset -g default-terminal screen-256color\n"

	// tmux can miss the end of a pane's process, so a shell reports it, and then keeps the screen.
	exitMark  = "exit code "
	reporting = `trap : INT; "$@"; code=$?; trap '' INT; echo "` + exitMark + `$code"; exec cat`
)

// A Terminal is the binary running in a tmux of its own.
type Terminal struct {
	// TempDir is the binary's TMPDIR.
	TempDir string

	tb     testing.TB
	socket string
}

// Terminal runs a command on a screen of that size. It skips the test if tmux is missing.
func (s *Sluice) Terminal(width, height int, args ...string) *Terminal {
	s.tb.Helper()
	path := Software{Name: "tmux"}.locate(s.tb)
	dir := shortTempDir(s.tb)
	t := &Terminal{TempDir: shortTempDir(s.tb), tb: s.tb, socket: filepath.Join(dir, "socket")}
	config := filepath.Join(dir, "tmux.conf")
	writeFile(s.tb, config, []byte(tmuxConfig))

	program := s.command(context.Background(), args...)
	server := exec.CommandContext(context.Background(), path, "-u", "-S", t.socket, "-f", config, "-D")
	server.Env = append(program.Environ(), "XDG_STATE_HOME="+s.home, "XDG_CACHE_HOME="+s.home, "TMPDIR="+t.TempDir, "LC_ALL=C.UTF-8")
	start(s.tb, server)
	if !poll(func() bool { return t.command("start-server").Run() == nil }) {
		s.tb.Fatalf("starting tmux: %v", errTimeout)
	}
	t.tmux(append([]string{"new-session", "-d", "-x", strconv.Itoa(width), "-y", strconv.Itoa(height), "sh", "-c", reporting, "sh"}, program.Args...)...)
	// The program must be gone before its folders are removed.
	s.tb.Cleanup(func() {
		t.Await("Ctrl+C to end the program", func(screen string) bool {
			t.Press("C-c")
			return strings.Contains(screen, exitMark)
		})
	})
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

// Await waits for a screen that passes a test, and returns it.
func (t *Terminal) Await(what string, passes func(screen string) bool) (screen string) {
	t.tb.Helper()
	if !poll(func() bool { screen = t.Screen(); return passes(screen) }) {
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

// StartSoju runs soju, the other bouncer that the terminal client knows, with one user, and returns its address.
func StartSoju(tb testing.TB, user, password string) (addr string) {
	tb.Helper()
	soju, sojudb := Software{Name: "soju"}.locate(tb), Software{Name: "sojudb"}.locate(tb)
	var port string
	choosePorts(tb, &port)
	addr, dir := "127.0.0.1:"+port, shortTempDir(tb)
	config := filepath.Join(dir, "config")
	writeFile(tb, config, []byte("listen irc+insecure://"+addr+"\nhostname soju.test\ndb sqlite3 "+filepath.Join(dir, "db")+"\nmessage-store db\n"))
	create := exec.CommandContext(tb.Context(), sojudb, "-config", config, "create-user", user)
	create.Stdin = strings.NewReader(password + "\n")
	if out, err := create.CombinedOutput(); err != nil {
		tb.Fatalf("sojudb: %v\n%s", err, out)
	}
	p := start(tb, exec.CommandContext(context.Background(), soju, "-config", config))
	p.await(&p.stderr, "starting bouncer for user")
	return addr
}

// poll is for what gives no sign of having changed. It reports whether done held in time.
func poll(done func() bool) bool {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
