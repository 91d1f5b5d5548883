package bouncer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/sluice/replay"
	"example.com/sluice/storage"
)

// maxCapture is the size at which a capture stops, so that one left on cannot fill the disk.
const maxCapture = 1 << 30

func (b *Bouncer) captureDir(user string) string { return filepath.Join(b.dir, "captures", user) }

// CapturePath returns the file in which a network's traffic is recorded.
func (b *Bouncer) CapturePath(user, network string) string {
	return filepath.Join(b.captureDir(user), canonicalName(network)+".irclog")
}

// moveCapture takes a capture along when its network is renamed, unless that would replace a file.
func (b *Bouncer) moveCapture(user, from, to string) error {
	from, to = b.CapturePath(user, from), b.CapturePath(user, to)
	if _, err := os.Lstat(to); err == nil {
		return nil
	}
	if err := os.Rename(from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// stopCapture ends any recording of the network.
func (n *network) stopCapture() {
	var end func()
	n.client.Tap(nil)
	n.do(func() { end, n.endCapture = n.endCapture, nil })
	if end != nil {
		end()
	}
}

// setCapture ends any recording of the network and, if the settings ask for one, continues its file.
func (n *network) setCapture(settings storage.Network) error {
	n.stopCapture()
	if !settings.Capture {
		return nil
	}
	if err := os.MkdirAll(n.bouncer.captureDir(n.user), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(n.bouncer.CapturePath(n.user, n.name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	capture := replay.NewCapture(captureFile{file, n})
	capture.SetOnConnect(onConnectCommands(settings))
	n.do(func() {
		n.endCapture = func() {
			if err := errors.Join(capture.Close(), file.Close()); errors.Is(err, replay.ErrCaptureBehind) {
				n.log.Error("the capture is incomplete", "err", err)
			}
		}
	})
	n.client.Tap(capture.Record)
	return nil
}

// A captureFile bounds a capture, and logs at once why it stops.
type captureFile struct {
	file    *os.File
	network *network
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
		c.network.log.Error("the capture has stopped", "err", err)
	}
	return written, err
}
