package rig

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// pollInterval is how often to look at what gives no signal when it changes.
const pollInterval = 20 * time.Millisecond

// AwaitText calls read until its result contains text, and returns that result.
func AwaitText(tb testing.TB, text string, read func() string) string {
	tb.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(pollInterval) {
		got := read()
		if strings.Contains(got, text) {
			return got
		}
		if time.Now().After(deadline) {
			tb.Fatalf("waiting for %q: %v; last saw:\n%s", text, errTimeout, got)
		}
	}
}

// app returns a command that runs a packaged program with home as its home.
func app(tb testing.TB, home, name string, args ...string) *exec.Cmd {
	tb.Helper()
	cmd := exec.CommandContext(context.Background(), Software{Name: name, packaged: true}.locate(tb), args...)
	cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8"}
	return cmd
}

// A WeeChat is a running weechat-headless.
type WeeChat struct {
	home string
}

// StartWeeChat runs WeeChat, which carries out commands as if they were typed.
func StartWeeChat(tb testing.TB, commands ...string) *WeeChat {
	tb.Helper()
	home := shortTempDir(tb)
	args := []string{"--dir", home, "--stdout", "--plugins", "irc,logger", "--run-command", "/set logger.file.flush_delay 0"}
	for _, command := range commands {
		args = append(args, "--run-command", command)
	}
	start(tb, app(tb, home, "weechat-headless", args...))
	return &WeeChat{home}
}

// Buffer returns what a buffer, such as "irc.libera.#go", has shown.
func (w *WeeChat) Buffer(name string) string {
	text, _ := os.ReadFile(filepath.Join(w.home, "logs", name+".weechatlog")) // It is made with the first line.
	return string(text)
}

// An Irssi is irssi in a tmux of its own.
type Irssi struct {
	tb   testing.TB
	home string
}

// irssiConfig shows each channel as it is joined, and takes fast typing for typing.
const irssiConfig = `settings = {
  core = { nick = "alice"; user_name = "alice"; real_name = "Alice"; };
  "irc/core" = { cmd_queue_speed = "0"; };
  "fe-common/core" = { window_auto_change = "yes"; };
  "fe-text" = { paste_detect_time = "0"; };
};
`

// StartIrssi runs irssi and waits for its prompt.
func StartIrssi(tb testing.TB) *Irssi {
	tb.Helper()
	i := &Irssi{tb, shortTempDir(tb)}
	irssi := app(tb, i.home, "irssi", "--home", i.home)
	writeFile(tb, filepath.Join(i.home, "config"), []byte(irssiConfig))
	// In the foreground the server is our child, and irssi is hung up on when it ends.
	start(tb, i.tmux("-f", os.DevNull, "-D"))
	AwaitText(tb, "ready", func() string {
		out, _ := i.tmux("-N", "display-message", "-p", "ready").Output() // It fails until the server listens.
		return string(out)
	})
	// It saves its files on a hangup, which must be over before they are removed.
	tb.Cleanup(func() {
		i.Type("/quit")
		AwaitText(tb, "sessions:.", func() string { return "sessions:" + i.run("list-sessions") + "." })
	})
	i.run(append([]string{"new-session", "-d", "-x", "200", "-y", "100"}, irssi.Args...)...)
	AwaitText(tb, "[(status)]", i.Screen)
	return i
}

// Type enters one line.
func (i *Irssi) Type(line string) {
	i.tb.Helper()
	i.run("send-keys", "-l", line+"\r")
}

// Screen returns the text that is showing.
func (i *Irssi) Screen() string {
	i.tb.Helper()
	return i.run("capture-pane", "-p")
}

func (i *Irssi) tmux(args ...string) *exec.Cmd {
	i.tb.Helper()
	return app(i.tb, i.home, "tmux", append([]string{"-S", filepath.Join(i.home, "tmux.sock")}, args...)...)
}

func (i *Irssi) run(args ...string) string {
	i.tb.Helper()
	out, err := i.tmux(args...).CombinedOutput()
	if err != nil {
		i.tb.Fatalf("tmux %q: %v\n%s", args, err, out)
	}
	return string(out)
}
