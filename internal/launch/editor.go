package launch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"

	"example.com/sluice/internal/textio"
	"example.com/sluice/internal/tui"
)

// A textEditor runs the user's editor on the terminal.
type textEditor struct {
	// ownsInterrupts is set while Ctrl+C is meant for the editor, though the terminal signals us as well.
	ownsInterrupts atomic.Bool
}

// watchInterrupts takes over SIGINT until ctx is done, and calls quit for one that is not the editor's.
func (e *textEditor) watchInterrupts(ctx context.Context, quit func()) {
	interrupts := make(chan os.Signal, 1)
	signal.Reset(os.Interrupt)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	for {
		select {
		case <-ctx.Done():
			return
		case <-interrupts:
			if !e.ownsInterrupts.Load() {
				quit()
			}
		}
	}
}

// edit returns text as the user has edited it.
func (e *textEditor) edit(ctx context.Context, text string) (string, error) {
	// A folder of its own keeps the editor's swap and backup files private too.
	dir, err := os.MkdirTemp("", "sluice-edit-")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "message.txt")
	if err = os.WriteFile(path, []byte(text+"\n"), 0o600); err == nil {
		err = e.run(ctx, path)
	}
	if err == nil {
		text, err = textio.ReadFile(path)
	}
	text = strings.TrimRight(textio.LineFeeds(text), "\n")
	if err == nil && utf8.RuneCountInString(text) > tui.MaxPaste {
		return "", fmt.Errorf("over %d characters are left in %s", tui.MaxPaste, path)
	}
	return strings.ToValidUTF8(text, "\uFFFD"), cmp.Or(err, os.RemoveAll(dir))
}

func (e *textEditor) run(ctx context.Context, path string) error {
	setting := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi")
	args, err := shellquote.Split(setting)
	if err != nil || len(args) == 0 {
		return fmt.Errorf("the editor %q is not a command", setting)
	}
	cmd := exec.CommandContext(ctx, args[0], append(args[1:], path)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	// Standard input may be the pipe that gave the password.
	if tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0); err == nil {
		defer tty.Close()
		cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	}
	// An editor that is asked to end restores the terminal.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, time.Second
	e.ownsInterrupts.Store(true)
	defer e.ownsInterrupts.Store(false)
	if err := cmd.Run(); err != nil {
		time.Sleep(100 * time.Millisecond) // an interrupt that ended it may still be on its way to us
		return fmt.Errorf("%s: %w", args[0], err)
	}
	return nil
}
