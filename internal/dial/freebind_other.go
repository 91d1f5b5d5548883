//go:build !linux

package dial

import "syscall"

// allowAnySource does nothing: on other systems, the addresses must be on an interface.
func allowAnySource(_, _ string, _ syscall.RawConn) error { return nil }
