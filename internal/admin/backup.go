package admin

import (
	"context"
	"errors"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/bouncer"
)

func init() {
	RegisterStreamer(Backup{})
	Register(RestoreUser{})
	Register(Compact{})
}

// Backup streams a copy of the whole data folder, or of one User, in the format that storage.Restore reads.
type Backup struct {
	User string
}

// Stream implements [Streamer].
func (c Backup) Stream(_ context.Context, env Env, yield func([]byte) error) error {
	if !env.Caller.Admin {
		return ErrNotAdmin
	}
	if c.User == "" {
		return env.Bouncer.Backup(yieldWriter(yield))
	}
	user, err := env.User(c.User)
	if err != nil {
		return err
	}
	return env.Bouncer.Users.Backup(user, yieldWriter(yield))
}

// RestoreUser adds one user from the backup that [RunWithInput] is given.
type RestoreUser struct {
	Name string
}

// Run implements [Command].
func (c RestoreUser) Run(_ context.Context, env Env) (bouncer.RestoredUser, error) {
	if err := env.managesUsers(); err != nil {
		return bouncer.RestoredUser{}, err
	}
	if env.input == nil {
		return bouncer.RestoredUser{}, errors.New("no backup was given")
	}
	return env.Bouncer.Users.Restore(accounts.CanonicalName(c.Name), env.input)
}

// A yieldWriter is an io.Writer that passes each write to a function.
type yieldWriter func([]byte) error

func (yield yieldWriter) Write(p []byte) (int, error) {
	if err := yield(p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Compact deletes expired history and returns the freed space to the file system.
type Compact struct{}

// Compacted is the size of the database in bytes, before and after [Compact].
type Compacted struct {
	Before, After int64
}

// Run implements [Command].
func (Compact) Run(_ context.Context, env Env) (Compacted, error) {
	if !env.Caller.Admin {
		return Compacted{}, ErrNotAdmin
	}
	before, after, err := env.Bouncer.Histories.Compact()
	return Compacted{before, after}, err
}
