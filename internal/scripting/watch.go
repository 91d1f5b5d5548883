package scripting

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"syscall"
	"time"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/delay"
	"example.com/sluice/internal/report"
)

const (
	reconnectEvery = time.Second
	// A pipe cannot say when it has been read, so it is looked at, less and less often up to lastLook.
	firstLook = 200 * time.Microsecond
	lastLook  = 100 * time.Millisecond
)

// A Watcher prints what arrives on a user's networks.
type Watcher struct {
	admin.Watch
	JSON bool
	// Out gets one line for each event, and Log says when the bouncer goes and comes back.
	Out *os.File
	Log io.Writer

	// read is how far the reader of Out has got, and saved how much of that the bouncer has been told.
	read, saved admin.Positions
}

// Run prints until ctx is done or the reader of Out has gone. If the bouncer restarts, it goes on where it was.
func (w *Watcher) Run(ctx context.Context, dir string) error {
	r, err := admin.Connect(ctx, dir)
	if err != nil {
		return err
	}
	w.read = admin.Positions{}
	for {
		err := w.follow(ctx, r)
		_ = r.Close() // nothing is waiting to be written
		switch {
		case ctx.Err() != nil || errors.Is(err, syscall.EPIPE):
			return w.saveLast(dir)
		case !errors.Is(err, admin.ErrConnectionLost):
			return err
		}
		fmt.Fprintln(w.Log, "sluice: the bouncer has stopped; waiting for it")
		for r = nil; r == nil && delay.Sleep(ctx, reconnectEvery) == nil; {
			r, _ = admin.Connect(ctx, dir)
		}
		if r == nil {
			return nil
		}
	}
}

func (w *Watcher) follow(ctx context.Context, r *admin.Runner) error {
	for {
		w.After = w.read
		watched, err := admin.Run(ctx, r, w.Watch)
		if err != nil {
			return err
		}
		w.Ongoing = true
		for i := range watched.Events {
			if err := w.print(ctx, r, &watched.Events[i]); err != nil {
				return err
			}
		}
		w.read = admin.Positions{}
		maps.Copy(w.read, watched.Through)
		if err := w.save(ctx, r); err != nil {
			return err
		}
		if _, gone := unread(w.Out); gone {
			return syscall.EPIPE
		}
	}
}

// print writes one event. For a device, it waits until a pipe's reader has taken the line, since whatever is left in a pipe is lost.
func (w *Watcher) print(ctx context.Context, r *admin.Runner, e *admin.Event) error {
	var line bytes.Buffer
	if err := report.Watched(&line, e, w.JSON); err != nil {
		return err
	}
	if _, err := w.Out.Write(line.Bytes()); err != nil {
		return err
	}
	for pause := firstLook; w.As != ""; pause = min(2*pause, lastLook) {
		left, gone := unread(w.Out)
		if left == 0 {
			break
		}
		if gone {
			return syscall.EPIPE
		}
		// The reader is busy with the line before, so there is time to save that. If the bouncer has gone, the next page notices.
		if pause > 10*firstLook {
			_ = w.save(ctx, r)
		}
		if err := delay.Sleep(ctx, pause); err != nil {
			return err
		}
	}
	w.read[e.NetworkID] = e.Seq
	return nil
}

func (w *Watcher) save(ctx context.Context, r *admin.Runner) error {
	if w.As == "" || maps.Equal(w.read, w.saved) {
		return nil
	}
	_, err := admin.Run(ctx, r, admin.Acknowledge{Scope: w.Scope, As: w.As, Through: w.read})
	if err == nil {
		w.saved = maps.Clone(w.read)
	}
	return err
}

// saveLast uses a new connection, since the old one may have been interrupted in the middle of a command.
func (w *Watcher) saveLast(dir string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if w.As == "" || maps.Equal(w.read, w.saved) {
		return nil
	}
	r, err := admin.Connect(ctx, dir)
	if err != nil {
		return fmt.Errorf("cannot save the position, so the last lines will be printed again: %w", err)
	}
	defer r.Close()
	return w.save(ctx, r)
}
