package admin

import "context"

func init() {
	RegisterStreamer(Backup{})
	Register(Compact{})
}

// Backup streams a copy of the whole data folder, in the format that storage.Restore reads.
type Backup struct{}

// Stream implements [Streamer].
func (Backup) Stream(_ context.Context, env Env, yield func([]byte) error) error {
	if !env.Caller.Admin {
		return ErrNotAdmin
	}
	return env.Bouncer.Backup(yieldWriter(yield))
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
	before, after, err := env.Bouncer.Compact()
	return Compacted{before, after}, err
}
