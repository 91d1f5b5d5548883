package admin

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"time"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/storage"
)

// lockPatience is how long we wait for a process that has the data folder open
// but no control socket: another command, or a bouncer that is starting.
const lockPatience = 10 * time.Second

// ErrRunning reports that a bouncer is already serving a data folder.
var ErrRunning = errors.New("'sluice serve' is already running on this data folder; stop it, or choose another with --data")

// A Session runs commands on a data folder: in the bouncer that is serving it,
// or else in this process, which then has the folder until Close.
type Session struct {
	local *bouncer.Bouncer
	// conn, commands and frames are set if a bouncer is serving.
	conn     net.Conn
	commands *gob.Encoder
	frames   *gob.Decoder
}

// Connect starts a Session on the data folder dir.
func Connect(ctx context.Context, dir string) (*Session, error) {
	b, conn, err := reach(ctx, dir, "", slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	if conn == nil {
		return &Session{local: b}, nil
	}
	return remoteSession(conn), nil
}

func remoteSession(conn net.Conn) *Session {
	return &Session{conn: conn, commands: gob.NewEncoder(conn), frames: gob.NewDecoder(conn)}
}

// Close ends the Session.
func (s *Session) Close() error {
	if s.conn != nil {
		return s.conn.Close()
	}
	return s.local.Close()
}

// Open opens the data folder dir for a bouncer that is to serve it.
func Open(ctx context.Context, dir, version string, log *slog.Logger) (*bouncer.Bouncer, error) {
	b, conn, err := reach(ctx, dir, version, log)
	if conn != nil {
		return nil, errors.Join(ErrRunning, conn.Close())
	}
	return b, err
}

// reach returns a connection to the bouncer that serves dir, or else opens dir.
func reach(ctx context.Context, dir, version string, log *slog.Logger) (*bouncer.Bouncer, net.Conn, error) {
	for deadline := time.Now().Add(lockPatience); ; {
		if conn, err := dial(ctx, dir); err == nil {
			return nil, conn, nil
		}
		b, err := bouncer.Open(dir, version, log)
		if !errors.Is(err, storage.ErrLocked) {
			return b, nil, err
		}
		if time.Now().After(deadline) || ctx.Err() != nil {
			return nil, nil, fmt.Errorf("%w; try again when it has finished", err)
		}
	}
}

// Run runs c, and writes its result to out.
func (s *Session) Run(ctx context.Context, c Command, out io.Writer) error {
	if s.conn == nil {
		return c.Run(ctx, Env{Bouncer: s.local, Caller: bouncer.Local, Out: out})
	}
	defer context.AfterFunc(ctx, func() { _ = s.conn.SetDeadline(time.Now()) })()
	if err := s.commands.Encode(&c); err != nil {
		return err
	}
	for {
		var f frame
		if err := s.frames.Decode(&f); err != nil {
			return fmt.Errorf("lost the running bouncer (%w); check whether the command took effect", err)
		}
		if f.Err != "" {
			return errors.New(f.Err)
		}
		if _, err := out.Write(f.Out); err != nil || f.End {
			return err
		}
	}
}
