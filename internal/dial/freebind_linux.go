package dial

import (
	"cmp"
	"syscall"
)

// allowAnySource lets a socket bind to an address that no interface lists. The option holds for both families.
func allowAnySource(_, _ string, raw syscall.RawConn) (err error) {
	controlErr := raw.Control(func(fd uintptr) { err = syscall.SetsockoptInt(int(fd), syscall.SOL_IP, syscall.IP_FREEBIND, 1) })
	return cmp.Or(controlErr, err)
}
