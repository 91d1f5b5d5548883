package dial

import (
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"syscall"
)

// A quarter of the process's file descriptors, within these bounds, is kept from outgoing connections.
const (
	minReserve = 40
	maxReserve = 2048
)

// ErrNoDescriptors refuses a connection that would use a file descriptor that is kept back.
var ErrNoDescriptors = errors.New("the bouncer is at its limit of open files (ulimit -n)")

// A Budget shares the process's file descriptors between outgoing and incoming connections, which
// it counts together. As they run out it first becomes [Budget.Scarce], then refuses outgoing
// connections, and then incoming ones. The zero value has no bound.
type Budget struct {
	// Max is the count at which outgoing connections are refused. The other two steps lie margin to either side.
	Max    int64
	margin int64
	open   atomic.Int64
}

// FitProcess sets the bounds so that the process keeps file descriptors for its store and for commands.
func (b *Budget) FitProcess() {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil {
		b.Fit(int64(min(limit.Cur, math.MaxInt32)))
	}
}

// Fit is [Budget.FitProcess] for a given limit on open files.
func (b *Budget) Fit(files int64) {
	reserve := min(max(files/4, minReserve), maxReserve)
	b.Max, b.margin = max(files-reserve, 1), reserve/2
}

// Scarce reports whether outgoing connections are close to being refused.
func (b *Budget) Scarce() bool { return b.Max > 0 && b.open.Load() > b.Max-b.margin }

// HasRoom reports whether so many more descriptors could be opened for a while.
func (b *Budget) HasRoom(count int) bool {
	return b.Max == 0 || b.open.Load()+int64(count) <= b.Max+b.margin
}

// Admit counts an incoming connection. Unless it is refused, call release when it has ended.
func (b *Budget) Admit() (release func(), err error) { return b.take(b.Max + b.margin) }

// Reserve counts an outgoing connection in the same way.
func (b *Budget) Reserve() (release func(), err error) { return b.take(b.Max) }

func (b *Budget) take(bound int64) (release func(), err error) {
	release = sync.OnceFunc(func() { b.open.Add(-1) })
	if b.open.Add(1) > bound && b.Max > 0 {
		release()
		return nil, ErrNoDescriptors
	}
	return release, nil
}
