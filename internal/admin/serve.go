package admin

import (
	"context"
	"encoding/gob"
	"errors"
	"net"

	"example.com/sluice/internal/bouncer"
)

// Serve returns what answers one connection to the control socket of b.
func Serve(b *bouncer.Bouncer) func(context.Context, net.Conn) {
	return func(ctx context.Context, conn net.Conn) {
		defer conn.Close()
		keep := context.AfterFunc(ctx, func() { _ = conn.Close() })
		defer keep()
		commands, out := gob.NewDecoder(conn), frameWriter{gob.NewEncoder(conn)}
		for {
			var c Command
			if err := commands.Decode(&c); err != nil || c == nil {
				out.end(errors.New("the running bouncer does not know this command; restart it on this version"))
				return
			}
			out.end(c.Run(ctx, Env{Bouncer: b, Caller: bouncer.Local, Out: out}))
			// A device is the bouncer's to close, with a last word.
			if c, ok := c.(attach); ok && keep() {
				b.ServeDevice(ctx, conn, bouncer.Peer{Login: c.Login})
				return
			}
		}
	}
}

// A frame is one piece of a command's outcome on the control socket.
type frame struct {
	Out []byte
	Err string
	End bool
}

type frameWriter struct {
	frames *gob.Encoder
}

func (w frameWriter) Write(p []byte) (int, error) {
	if err := w.frames.Encode(frame{Out: p}); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (w frameWriter) end(err error) {
	last := frame{End: true}
	if err != nil {
		last.Err = err.Error()
	}
	_ = w.frames.Encode(last) // a caller that has gone needs no answer
}
