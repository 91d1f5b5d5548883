package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

const sojuName = "soju"

const sojuConfig = `hostname soju.test
listen irc+insecure://%s
listen "unix+admin://%s"
db sqlite3 "%s"
message-store db
`

func installSoju(ctx context.Context, b *bouncer) error {
	config, socket := filepath.Join(b.dir, "config"), filepath.Join(b.dir, "admin")
	if err := os.WriteFile(config, fmt.Appendf(nil, sojuConfig, b.addr, socket, filepath.Join(b.data, "soju.db")), 0o600); err != nil {
		return err
	}
	if err := configure(b.command(ctx, "sojudb", "-config", config, "create-user", firstUser)); err != nil {
		return err
	}
	if err := b.start(b.command(ctx, b.path, "-config", config)); err != nil {
		return err
	}
	if err := b.awaitListener("unix", socket); err != nil {
		return err
	}
	return configure(b.command(ctx, "sojuctl", "-config", config,
		"user", "run", firstUser, "network", "create", "-name", "test", "-addr", "irc+insecure://"+b.server))
}
