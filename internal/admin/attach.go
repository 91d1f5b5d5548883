package admin

import (
	"context"
	"errors"
	"net"
)

func init() { Register(attach{}) }

// attach turns a connection to the control socket into an IRC connection that
// needs no password: whoever can open the socket can read the data folder anyway.
type attach struct {
	Login string
}

// Run implements [Command]. [Serve] hands the connection over afterwards.
func (attach) Run(context.Context, Env) (struct{}, error) { return struct{}{}, nil }

// Attach returns an IRC connection to the bouncer that serves dir. The login has the form user[/network][@device].
func Attach(ctx context.Context, dir, login string) (net.Conn, error) {
	r, err := Connect(ctx, dir)
	if err != nil {
		return nil, err
	}
	// Each side waits for the other here, so neither gob decoder has buffered any IRC.
	if _, err := Run(ctx, r, attach{login}); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r.remote.conn, nil
}
