package admin

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

const (
	socketName = "control.sock"
	// maxSocketPath is the longest path that a socket address holds on every system.
	maxSocketPath = 103
)

// Listen opens the owner-only control socket of a data folder. The caller must
// have the folder open, which proves that any existing socket is stale.
func Listen(ctx context.Context, dir string) (listener net.Listener, err error) {
	path := filepath.Join(dir, socketName)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	err = withShortPath(dir, func(short string) error {
		listener, err = new(net.ListenConfig).Listen(ctx, "unix", short)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func dialControl(ctx context.Context, dir string) (conn net.Conn, err error) {
	err = withShortPath(dir, func(short string) error {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", short)
		return err
	})
	return conn, err
}

// withShortPath calls use with a path to the socket that fits in a socket
// address, through a temporary symlink if the real path is too long.
func withShortPath(dir string, use func(string) error) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if path := filepath.Join(dir, socketName); len(path) <= maxSocketPath {
		return use(path)
	}
	temp, err := os.MkdirTemp("/tmp", "sluice")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	link := filepath.Join(temp, "data")
	if err := os.Symlink(dir, link); err != nil {
		return err
	}
	return use(filepath.Join(link, socketName))
}
