package admin

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"reflect"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/device"
)

// A request carries one command over the control socket.
type request struct {
	Command any
}

// A frame carries a result, or one piece of a streamed result, over the control socket.
type frame[R any] struct {
	Value R
	Err   string
	End   bool
	Want  int
}

// An endFrame finishes a command. gob matches fields by name, so it decodes as a [frame] of any type.
type endFrame struct {
	Err string
	End bool
}

// A handler runs a decoded command and sends its result as frames.
type handler func(ctx context.Context, env Env, command any, out *gob.Encoder) error

// handlers is written only during initialisation.
var handlers = map[reflect.Type]handler{}

// Register lets commands of c's type cross the control socket. Call it from an init function.
func Register[R any](c Command[R]) {
	gob.Register(c)
	handlers[reflect.TypeOf(c)] = func(ctx context.Context, env Env, command any, out *gob.Encoder) error {
		result, err := command.(Command[R]).Run(ctx, env)
		if err != nil {
			return err
		}
		return out.Encode(frame[R]{Value: result})
	}
}

// RegisterStreamer is [Register] for a [Streamer].
func RegisterStreamer[R any](c Streamer[R]) {
	gob.Register(c)
	handlers[reflect.TypeOf(c)] = func(ctx context.Context, env Env, command any, out *gob.Encoder) error {
		return command.(Streamer[R]).Stream(ctx, env, func(piece R) error { return out.Encode(frame[R]{Value: piece}) })
	}
}

// Serve returns the function that answers a connection to the control socket of b.
func Serve(b *bouncer.Bouncer) func(context.Context, net.Conn) {
	return func(ctx context.Context, conn net.Conn) {
		defer conn.Close()
		cancelClose := context.AfterFunc(ctx, func() { _ = conn.Close() })
		defer cancelClose()
		in, out := gob.NewDecoder(conn), gob.NewEncoder(conn)
		for {
			var req request
			err := in.Decode(&req)
			handle := handlers[reflect.TypeOf(req.Command)]
			if err != nil || handle == nil {
				_ = out.Encode(endFrame{Err: "the running bouncer does not know this command; restart it on this version"})
				return
			}
			end := endFrame{End: true}
			if err := handle(ctx, Env{Bouncer: b, Caller: accounts.Local, input: remoteInput{in, out}}, req.Command, out); err != nil {
				end.Err = err.Error()
			}
			_ = out.Encode(end) // if the caller has gone, the next Decode fails
			// On shutdown the bouncer closes a device itself, after telling it why.
			if c, ok := req.Command.(attach); ok && cancelClose() {
				b.ServeDevice(ctx, conn, device.Peer{Login: c.Login})
				return
			}
		}
	}
}

// ErrConnectionLost reports that the running bouncer has stopped during a command.
var ErrConnectionLost = errors.New("lost the connection to the running bouncer")

func lostConnection(cause error) error {
	return fmt.Errorf("%w (%v); check whether the command took effect", ErrConnectionLost, cause) //nolint:errorlint // a broken socket must not pass for a broken standard output
}

// call sends a command to the running bouncer, and passes the value of each frame to yield.
func call[R any](ctx context.Context, r *Runner, command any, yield func(R) error) error {
	defer context.AfterFunc(ctx, func() { _ = r.conn.SetDeadline(time.Now()) })()
	if err := r.requests.Encode(request{command}); err != nil {
		return lostConnection(err)
	}
	for {
		var f frame[R]
		switch err := r.frames.Decode(&f); {
		case err != nil:
			return lostConnection(err)
		case f.Err != "":
			return errors.New(f.Err)
		case f.End:
			return nil
		case f.Want > 0:
			if err := r.sendInput(f.Want); err != nil {
				return err
			}
		default:
			if err := yield(f.Value); err != nil {
				return err
			}
		}
	}
}
