package launch

import (
	"context"
	"os"
	"os/exec"
	"runtime"
)

// browser returns a function that shows a web address on the user's desktop, or nil if the client runs elsewhere, as over SSH.
func browser() func(context.Context, string) error {
	program, local := "xdg-open", os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
	if runtime.GOOS == "darwin" {
		program, local = "open", os.Getenv("SSH_CONNECTION") == ""
	}
	if _, err := exec.LookPath(program); err != nil || !local {
		return nil
	}
	return func(ctx context.Context, url string) error {
		// The program may be the browser itself, which must outlive the client.
		ended := make(chan error, 1)
		go func() { ended <- exec.CommandContext(context.WithoutCancel(ctx), program, url).Run() }()
		select {
		case err := <-ended:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}
