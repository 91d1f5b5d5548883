package admin

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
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
	Again bool
}

// An endFrame finishes a command. gob matches fields by name, so it decodes as a [frame] of any type.
type endFrame struct {
	Err string
	End bool
	// Again says that the command was not run, and is to be sent on a new connection.
	Again bool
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
func Serve(b *bouncer.Bouncer, server Server) func(context.Context, net.Conn) {
	return func(ctx context.Context, conn net.Conn) {
		defer conn.Close()
		cancelClose := context.AfterFunc(ctx, func() { _ = conn.Close() })
		defer cancelClose()
		in, out := gob.NewDecoder(conn), gob.NewEncoder(conn)
		for {
			var req request
			keepReading := context.AfterFunc(b.Leaving(), func() { _ = conn.SetReadDeadline(time.Now()) })
			err := in.Decode(&req)
			if !keepReading() {
				_ = out.Encode(endFrame{Err: errAgain.Error(), Again: true})
				return
			}
			handle := handlers[reflect.TypeOf(req.Command)]
			if err != nil || handle == nil {
				_ = out.Encode(endFrame{Err: "the running bouncer does not know this command; 'sluice upgrade' brings it up to this version"})
				return
			}
			end := endFrame{End: true}
			if err := handle(ctx, Env{Bouncer: b, Caller: accounts.Local, Server: server, input: remoteInput{in, out}}, req.Command, out); err != nil {
				end.Err, end.Again = err.Error(), errors.Is(err, errAgain)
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

// errAgain is the answer of a bouncer that is being upgraded, to a command that has done nothing.
var errAgain = errors.New("the bouncer is being upgraded; try again")

// call sends a command to the running bouncer, and passes the value of each frame to yield. If an upgrade has begun, the next process gets it.
func call[R any](ctx context.Context, r *remote, command any, input io.Reader, yield func(R) error) error {
	for {
		err := callOnce(ctx, r, command, input, yield)
		if !errors.Is(err, errAgain) {
			return err
		}
		if err := r.redial(ctx); err != nil {
			return lostConnection(err)
		}
	}
}

func callOnce[R any](ctx context.Context, r *remote, command any, input io.Reader, yield func(R) error) error {
	conn := r.conn
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	sendErr := r.requests.Encode(request{command})
	if _, hungUp := errors.AsType[*net.OpError](sendErr); sendErr != nil && !hungUp { // if it has hung up, it may have said why
		return lostConnection(sendErr)
	}
	for {
		var f frame[R]
		switch err := r.frames.Decode(&f); {
		case err != nil:
			return lostConnection(cmp.Or(sendErr, err))
		case f.Again:
			return errAgain
		case f.Err != "":
			return errors.New(f.Err)
		case f.End:
			return nil
		case f.Want > 0:
			if err := r.sendInput(input, f.Want); err != nil {
				return err
			}
		default:
			if err := yield(f.Value); err != nil {
				return err
			}
		}
	}
}

// A remote is the caller's end of a connection to the control socket of a data folder.
type remote struct {
	dir      string
	conn     net.Conn
	requests *gob.Encoder
	frames   *gob.Decoder
}

func newRemote(dir string, conn net.Conn) *remote {
	return &remote{dir, conn, gob.NewEncoder(conn), gob.NewDecoder(conn)}
}

func (r *remote) redial(ctx context.Context) error {
	conn, err := dialControl(ctx, r.dir)
	if err == nil {
		_ = r.conn.Close() // the other end has
		*r = *newRemote(r.dir, conn)
	}
	return err
}
