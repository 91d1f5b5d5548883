package scripting

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// unread returns how many bytes wait in a pipe, and whether its reader has gone. For anything else, none wait.
func unread(out *os.File) (left int, gone bool) {
	info, err := out.Stat()
	if err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return 0, false
	}
	// The reader is looked at first, so that all it read before it went is counted.
	state := []unix.PollFd{{Fd: int32(out.Fd())}}
	_, _ = unix.Poll(state, 0)                              // if that fails, the next write notices
	left, _ = unix.IoctlGetInt(int(out.Fd()), unix.TIOCINQ) // and if this does, the line counts as read
	return left, state[0].Revents&unix.POLLERR != 0
}
