package network

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/replay"
	"example.com/sluice/storage"
)

// maxCapture is the size at which a capture stops, so that one left on cannot fill the disk.
const maxCapture = 1 << 30

// CaptureDir returns the folder of a user's captures.
func (env *Env) CaptureDir(user string) string { return filepath.Join(env.Dir, "captures", user) }

// CapturePath returns the file in which a network's traffic is recorded.
func (env *Env) CapturePath(user, network string) string {
	return filepath.Join(env.CaptureDir(user), accounts.CanonicalName(network)+".irclog")
}

// MoveCapture takes a capture along when its network is renamed, unless that would replace a file.
func (env *Env) MoveCapture(user, from, to string) error {
	from, to = env.CapturePath(user, from), env.CapturePath(user, to)
	if _, err := os.Lstat(to); err == nil {
		return nil
	}
	if err := os.Rename(from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// stopCapture ends any recording of the network.
func (nw *Network) stopCapture() {
	var end func()
	nw.client.Tap(nil)
	nw.Do(func(n Locked) { end, n.capture, n.endCapture = n.endCapture, nil, nil })
	if end != nil {
		end()
	}
}

// setCapture ends any recording of the network and, if the settings ask for one, continues its file.
func (nw *Network) setCapture(settings storage.Network) error {
	nw.stopCapture()
	if !settings.Capture {
		return nil
	}
	if err := os.MkdirAll(nw.env.CaptureDir(nw.User), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(nw.env.CapturePath(nw.User, nw.Name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	capture := replay.NewCapture(captureFile{file, nw.Log})
	capture.SetOnConnect(onConnectCommands(settings))
	nw.Do(func(n Locked) {
		capture.Resume(n.Core.State(), knownSecrets(n))
		n.capture = capture
		n.endCapture = func() {
			if err := errors.Join(capture.Close(), file.Close()); errors.Is(err, replay.ErrCaptureBehind) {
				nw.Log.Error("the capture is incomplete", "err", err)
			}
		}
	})
	nw.client.Tap(capture.Record)
	return nil
}

// knownSecrets returns the words that history or the capture would mask if a service quoted them.
func knownSecrets(n Locked) []string {
	words := n.recorder.masker.Remembered()
	if n.capture != nil {
		words = append(words, n.capture.Secrets()...)
	}
	return words
}

// A captureFile bounds a capture, and logs at once why it stops.
type captureFile struct {
	file *os.File
	log  *slog.Logger
}

func (c captureFile) Write(p []byte) (written int, err error) {
	info, err := c.file.Stat()
	switch {
	case err != nil:
	case info.Size() >= maxCapture:
		err = fmt.Errorf("%s has reached %d MiB; move it away and restart", c.file.Name(), maxCapture>>20)
	default:
		written, err = c.file.Write(p)
	}
	if err != nil {
		c.log.Error("the capture has stopped", "err", err)
	}
	return written, err
}
