package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const sluiceName = "Sluice"

// buildSluice builds as "make build" does.
func buildSluice(ctx context.Context, dir string) (program, error) {
	path := filepath.Join(dir, "sluice")
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-o", path, "example.com/sluice/cmd/sluice")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return program{}, fmt.Errorf("go build: %w\n%s", err, out)
	}
	return program{sluiceName, path, installSluice}, nil
}

func installSluice(ctx context.Context, b *bouncer) error {
	if err := addSluiceUser(ctx, b, firstUser); err != nil {
		return err
	}
	return serveSluice(ctx, b)
}

func addSluiceUser(ctx context.Context, b *bouncer, name string) error {
	if err := configure(sluiceCommand(ctx, b, "user", "add", name, "--password-stdin")); err != nil {
		return err
	}
	return configure(sluiceCommand(ctx, b, "network", "add", "test", "irc://"+b.server, "--user", name))
}

func serveSluice(ctx context.Context, b *bouncer) error {
	return b.start(sluiceCommand(ctx, b, "serve", "--listen", "irc://"+b.addr, "--dial-interval", "0"))
}

func sluiceCommand(ctx context.Context, b *bouncer, args ...string) *exec.Cmd {
	return b.command(ctx, b.path, append([]string{"--data", b.data}, args...)...)
}
