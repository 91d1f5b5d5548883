package dial

import (
	"context"
	"errors"
	"math"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
)

// A quarter of the process's file descriptors, up to maxReserve, is kept for clients, commands and the store.
const maxReserve = 2048

// ErrNoDescriptors refuses a connection that would use a file descriptor that is kept back.
var ErrNoDescriptors = errors.New("the bouncer is at its limit of open files (ulimit -n)")

// A Budget bounds how many outgoing connections are open at once. The zero value has no bound.
type Budget struct {
	Max  int64
	open atomic.Int64
}

// MaxConnections returns how many outgoing connections leave the process file descriptors for its other work.
func MaxConnections() int64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return 0
	}
	files := int64(min(limit.Cur, math.MaxInt32))
	return files - min(files/4, maxReserve)
}

// Limit returns a Func that connects with dial, within the budget.
func (b *Budget) Limit(dial Func) Func {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		release := sync.OnceFunc(func() { b.open.Add(-1) })
		if b.open.Add(1) > b.Max && b.Max > 0 {
			release()
			return nil, ErrNoDescriptors
		}
		conn, err := dial(ctx, network, address)
		if err != nil {
			release()
			return nil, err
		}
		return &countedConn{conn, release}, nil
	}
}

type countedConn struct {
	net.Conn
	release func()
}

func (c *countedConn) Close() error {
	defer c.release()
	return c.Conn.Close()
}
