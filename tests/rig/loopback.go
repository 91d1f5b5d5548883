package rig

import (
	"errors"
	"net"
	"testing"
)

func listen(tb testing.TB) net.Listener {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	return listener
}

// freePorts finds two different ports for a server that cannot pick its own.
func freePorts(tb testing.TB) (first, second string) {
	tb.Helper()
	a, b := listen(tb), listen(tb)
	_, first, errA := net.SplitHostPort(a.Addr().String())
	_, second, errB := net.SplitHostPort(b.Addr().String())
	if err := errors.Join(errA, errB, a.Close(), b.Close()); err != nil {
		tb.Fatal(err)
	}
	return first, second
}
