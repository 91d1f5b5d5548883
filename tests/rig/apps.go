package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// app returns a command that runs a packaged program with home as its home.
func app(tb testing.TB, home, name string, args ...string) *exec.Cmd {
	tb.Helper()
	cmd := exec.CommandContext(context.Background(), locate(tb, name, true), args...)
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

// irssiConfig shows each channel as it is joined, and takes fast typing for typing.
const irssiConfig = `settings = {
  core = { nick = "alice"; user_name = "alice"; real_name = "Alice"; };
  "irc/core" = { cmd_queue_speed = "0"; };
  "fe-common/core" = { window_auto_change = "yes"; };
  "fe-text" = { paste_detect_time = "0"; };
};
`

// StartIrssi runs irssi and waits for its prompt.
func StartIrssi(tb testing.TB) *Terminal {
	tb.Helper()
	home := shortTempDir(tb)
	irssi := app(tb, home, "irssi", "--home", home)
	writeFile(tb, filepath.Join(home, "config"), []byte(irssiConfig))
	t := newTerminal(tb, 200, 100, "", irssi)
	tb.Cleanup(t.Quit) // It saves its files on a hangup, which would race with their removal.
	t.Shows("[(status)]")
	return t
}

// StartSenpai runs senpai, logged in to the bouncer at addr.
func StartSenpai(tb testing.TB, addr, user, password string) *Terminal {
	tb.Helper()
	locate(tb, "senpai", false) // CI does not install it.
	home := shortTempDir(tb)
	config := filepath.Join(home, "senpai.scfg")
	writeFile(tb, config, fmt.Appendf(nil, "address irc+insecure://%s\nnickname %s\npassword %q\n", addr, user, password))
	return newTerminal(tb, 200, 40, "", app(tb, home, "senpai", "-config", config))
}
