package admin

import (
	"context"
	"errors"
	"io"
	"net"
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
