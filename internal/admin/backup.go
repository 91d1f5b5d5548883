package admin

import (
	"context"
)

// Backup writes a copy of the whole data folder, which storage.Restore takes.
type Backup struct{}

// Run implements [Command].
func (Backup) Run(_ context.Context, env Env) error {
	if err := env.needAdmin(); err != nil {
		return err
	}
	return env.Bouncer.Backup(env.Out)
}

// Compact applies retention and gives the free space back.
type Compact struct{}

// Run implements [Command].
func (Compact) Run(_ context.Context, env Env) error {
	if err := env.needAdmin(); err != nil {
		return err
	}
	const mib = 1 << 20
	before, after, err := env.Bouncer.Compact()
	return env.report(err, "Compacted the database from %.1f MiB to %.1f MiB.", float64(before)/mib, float64(after)/mib)
}
