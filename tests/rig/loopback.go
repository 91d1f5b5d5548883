package rig

import (
	"math/rand/v2"
	"net"
	"strconv"
	"sync/atomic"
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

// Servers get ports below those that the system hands out, so that no other
// socket is given one between our choice and the server's start.
const firstPort, portCount = 10_000, 22_000

var (
	portOffset = rand.IntN(portCount) // keeps test binaries apart
	portsTried atomic.Int64
)

// choosePorts finds different free ports for a server that cannot pick its own.
func choosePorts(tb testing.TB, ports ...*string) {
	tb.Helper()
	var err error
	for range 100 {
		port := strconv.Itoa(firstPort + (portOffset+int(portsTried.Add(1)))%portCount)
		var listener net.Listener
		if listener, err = new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:"+port); err != nil {
			continue
		}
		_ = listener.Close() // It has accepted nothing.
		if *ports[0], ports = port, ports[1:]; len(ports) == 0 {
			return
		}
	}
	tb.Fatalf("finding a free port: %v", err)
}
