package admin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/storage"
)

// lockTimeout is how long we wait for a process that has the data folder open
// but no control socket: another command, or a bouncer that is starting.
const lockTimeout = 10 * time.Second

// ErrRunning reports that a bouncer is already serving a data folder.
var ErrRunning = errors.New("'sluice serve' is already running on this data folder; stop it, or choose another with --data")

// A Runner runs commands one at a time, either in this process or over the control socket.
type Runner struct {
	env Env
	// remote is set in place of env.Bouncer if another process has the data folder.
	remote *remote
}

// InProcess returns a Runner for callers inside the bouncer, such as the service bot.
func InProcess(env Env) *Runner { return &Runner{env: env} }

// Network returns the network of the device that gives the commands, if there is one.
func (r *Runner) Network() string { return r.env.Caller.Network }

// Connect returns a Runner for the bouncer that serves dir, or [ErrNotServing]. Close it after use.
func Connect(ctx context.Context, dir string) (*Runner, error) {
	conn, err := dialControl(ctx, dir)
	if err != nil {
		return nil, ErrNotServing
	}
	return &Runner{remote: newRemote(dir, conn)}, nil
}

// Close ends a Runner that [Connect] has returned.
func (r *Runner) Close() error { return r.remote.conn.Close() }

// WithRunner calls use with a Runner for the data folder dir, with an administrator's rights.
// If no bouncer is serving the folder, this process keeps it open until use returns.
func WithRunner(ctx context.Context, dir string, use func(*Runner) error) error {
	if storage.IsAbsent(dir) {
		return fmt.Errorf("there is no Sluice data in %s; check --data, or start with 'sluice serve' or 'sluice user add NAME'", dir)
	}
	return WithCreatingRunner(ctx, dir, use)
}

// WithCreatingRunner is [WithRunner] for a command that may be the first, and so makes the data folder if there is none.
func WithCreatingRunner(ctx context.Context, dir string, use func(*Runner) error) error {
	b, conn, err := dialOrOpen(ctx, dir, "", slog.New(slog.DiscardHandler))
	switch {
	case err != nil:
		return err
	case conn != nil:
		r := &Runner{remote: newRemote(dir, conn)}
		return errors.Join(use(r), r.Close())
	default:
		return errors.Join(use(InProcess(Env{Bouncer: b, Caller: accounts.Local})), b.Close())
	}
}

// Run runs c and returns its result.
func Run[R any](ctx context.Context, r *Runner, c Command[R]) (result R, err error) {
	if r.remote == nil {
		return c.Run(ctx, r.env)
	}
	err = call(ctx, r.remote, c, r.env.input, func(value R) error {
		result = value
		return nil
	})
	return result, err
}

// Stream runs c and passes each piece of its result to yield. If yield fails, r cannot be used again.
func Stream[R any](ctx context.Context, r *Runner, c Streamer[R], yield func(R) error) error {
	if r.remote == nil {
		return c.Stream(ctx, r.env, yield)
	}
	return call(ctx, r.remote, c, r.env.input, yield)
}

// Open opens the data folder dir for a bouncer that will serve it.
func Open(ctx context.Context, dir, version string, log *slog.Logger) (*bouncer.Bouncer, error) {
	b, conn, err := dialOrOpen(ctx, dir, version, log)
	if conn != nil {
		return nil, errors.Join(ErrRunning, conn.Close())
	}
	return b, err
}

// dialOrOpen returns a connection to the bouncer that serves dir, or else opens dir.
func dialOrOpen(ctx context.Context, dir, version string, log *slog.Logger) (*bouncer.Bouncer, net.Conn, error) {
	for deadline := time.Now().Add(lockTimeout); ; {
		if conn, err := dialControl(ctx, dir); err == nil {
			return nil, conn, nil
		}
		b, err := bouncer.Open(dir, version, log)
		if err == nil {
			for _, warning := range b.Warnings() {
				fmt.Fprintln(os.Stderr, "sluice:", warning)
			}
		}
		if !errors.Is(err, storage.ErrLocked) {
			return b, nil, err
		}
		if time.Now().After(deadline) || ctx.Err() != nil {
			return nil, nil, fmt.Errorf("%w; try again when it has finished", err)
		}
	}
}
