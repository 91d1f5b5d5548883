package admin

import (
	"context"
	"errors"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/upgrade"
)

func init() {
	Register(beginUpgrade{})
	Register(lastUpgrade{})
}

// A Server is the process that a bouncer is served by.
type Server interface {
	// Processes lists it, and then the older processes that still run.
	Processes() []upgrade.Process
	// Upgrade starts binary, or else the one at the process's own path. It returns nil once
	// that has passed its check, and no more connections are accepted until the upgrade has ended.
	Upgrade(ctx context.Context, binary string) error
	// LastUpgrade returns the outcome of the upgrade that ended last.
	LastUpgrade() (Upgraded, error)
}

// Upgraded is the outcome of an upgrade.
type Upgraded struct {
	From, To upgrade.Process
	// Kept counts the connections that went on, and Piped those of them that pass through an older process.
	Kept, Piped int
	// Connecting counts the other networks that should be connected.
	Connecting int
}

// Upgrade replaces the process that serves dir with a binary, and returns when that serves or has failed.
func Upgrade(ctx context.Context, dir, binary string) (Upgraded, error) {
	if _, err := runOnServer(ctx, dir, beginUpgrade{binary}); err != nil {
		return Upgraded{}, err
	}
	// This connection waits for whichever process serves next.
	result, err := runOnServer(ctx, dir, lastUpgrade{})
	if errors.Is(err, ErrNotServing) || errors.Is(err, ErrConnectionLost) {
		err = errors.New("the bouncer stopped during the upgrade; see its log, and start it again")
	}
	return result, err
}

func runOnServer[R any](ctx context.Context, dir string, c Command[R]) (result R, _ error) {
	r, err := Connect(ctx, dir)
	if err != nil {
		return result, err
	}
	defer r.Close()
	return Run(ctx, r, c)
}

// server returns the process, to its owner alone: an upgrade runs a program of the caller's choice.
func (env Env) server() (Server, error) {
	switch {
	case env.Caller != accounts.Local:
		return nil, errors.New("only the shell can upgrade the bouncer")
	case env.Server == nil:
		return nil, errors.New("this bouncer is part of 'sluice tui', which cannot be upgraded; quit that and start it again")
	}
	return env.Server, nil
}

// Every later release sends beginUpgrade and lastUpgrade to this one, so their names and results must stay.
type beginUpgrade struct {
	Binary string
}

// Run implements [Command].
func (c beginUpgrade) Run(ctx context.Context, env Env) (struct{}, error) {
	server, err := env.server()
	if err != nil {
		return struct{}{}, err
	}
	ctx, cancel := env.untilUpgrade(ctx)
	defer cancel()
	return struct{}{}, server.Upgrade(ctx, c.Binary)
}

func (env Env) upgrading() bool { return env.Bouncer.Leaving().Err() != nil }

// untilUpgrade returns a context that also ends when the bouncer begins to hand over.
func (env Env) untilUpgrade(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(env.Bouncer.Leaving(), cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

type lastUpgrade struct{}

// Run implements [Command].
func (lastUpgrade) Run(_ context.Context, env Env) (Upgraded, error) {
	server, err := env.server()
	if err != nil {
		return Upgraded{}, err
	}
	return server.LastUpgrade()
}
