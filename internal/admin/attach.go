package admin

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
)

// attach turns a connection to the control socket into an IRC connection that
// needs no password: whoever can open the socket has the data folder anyway.
type attach struct {
	Login string
}

// Run implements [Command]. [Serve] does the rest.
func (attach) Run(context.Context, Env) error { return nil }

// Attach returns an IRC connection to the bouncer that serves dir, logged in as user/network@device or a part of that.
func Attach(ctx context.Context, dir, login string) (net.Conn, error) {
	conn, err := dial(ctx, dir)
	if err != nil {
		return nil, errors.New("the bouncer is not running")
	}
	// Neither side says more until the other has, so no decoder has read ahead.
	if err := remoteSession(conn).Run(ctx, attach{login}, io.Discard); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// resolveUser prints the stored name of a user.
type resolveUser struct {
	Name string
}

// Run implements [Command].
func (c resolveUser) Run(_ context.Context, env Env) error {
	user, err := env.user(c.Name)
	return env.report(err, "%s", user)
}

// ResolveUser returns the stored name of a user of the data folder dir. An empty name stands for the only user.
func ResolveUser(ctx context.Context, dir, name string) (string, error) {
	s, err := Connect(ctx, dir)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = errors.Join(s.Run(ctx, resolveUser{name}, &out), s.Close())
	return strings.TrimSpace(out.String()), err
}
