package upgrade

import (
	"cmp"
	"errors"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// withDescriptor calls use with the descriptor of a socket or file. Unlike
// [os.File.Fd], it does not make the socket block, which would hold for every copy of it.
func withDescriptor(socket syscall.Conn, use func(fd int) error) error {
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	var useErr error
	err = raw.Control(func(fd uintptr) { useErr = use(int(fd)) })
	return cmp.Or(err, useErr)
}

// duplicate returns another descriptor of a socket, which keeps it open whatever becomes of the first.
func duplicate(socket syscall.Conn) (file *os.File, err error) {
	err = withDescriptor(socket, func(fd int) error {
		copied, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
		if err == nil {
			file = os.NewFile(uintptr(copied), "socket")
		}
		return err
	})
	return file, err
}

// asConn returns the connection that a file is, and closes the file.
func asConn(file *os.File) (net.Conn, error) {
	if file == nil {
		return nil, errors.New("no socket came")
	}
	defer file.Close()
	return net.FileConn(file)
}

func asUnixConn(file *os.File) (*net.UnixConn, error) {
	conn, err := asConn(file)
	if err != nil {
		return nil, err
	}
	if unixConn, ok := conn.(*net.UnixConn); ok {
		return unixConn, nil
	}
	return nil, errors.Join(errors.New("not a Unix socket"), conn.Close())
}

// socketPair returns the two ends of a new connection.
func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	// Not every system can set close-on-exec in the same call.
	syscall.ForkLock.RLock()
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(fds[0])
		unix.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	theirs = os.NewFile(uintptr(fds[1]), "socket")
	if ours, err = asUnixConn(os.NewFile(uintptr(fds[0]), "socket")); err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return ours, theirs, nil
}
