package rig

import (
	"context"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
)

// accept gives each connection to a new loopback address to handle, whose
// context ends with the test. It then shows the transcript if the test failed.
func accept(tb testing.TB, log *transcript, handle func(context.Context, net.Conn)) (addr string) {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	// The test's own context ends before any cleanup runs, which would cut
	// the link under a Sluice that has yet to be stopped.
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { handle(ctx, conn) })
		}
	})
	tb.Cleanup(func() {
		_ = listener.Close()
		cancel()
		running.Wait()
		log.logIfFailed(tb)
	})
	return listener.Addr().String()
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
		*ports[0], ports = port, ports[1:]
		if len(ports) == 0 {
			return
		}
	}
	tb.Fatalf("finding a free port: %v", err)
}
