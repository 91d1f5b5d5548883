package upgrade

import (
	"context"
	"errors"
	"net"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// A request to stop is repeated, since the process that it reaches may be handing over too.
	stopEvery = time.Second
	// reapDelay is how long a dead child is left. If it was the one that served, this process exits
	// first, and so leaves the child's exit status to the service manager, which goes by that.
	reapDelay = 10 * time.Second
)

// A Retired is an older process, as the one that serves sees it. It runs for as long as it
// has [Pipes], and no longer than the socket between the two is open. That socket is passed
// on at each upgrade, so every retired process is tied directly to the one that serves.
type Retired struct {
	Process
	conn  *net.UnixConn
	ended atomic.Bool
}

// Running reports whether the process had not exited when [Retired.Watch] last looked.
func (r *Retired) Running() bool { return !r.ended.Load() }

// Watch passes on the signals that the process gets, until it exits or r is closed. The caller closes r in either case.
func (r *Retired) Watch(stop, reload func()) {
	for request := make([]byte, 1); ; {
		if _, err := r.conn.Read(request); err != nil {
			r.ended.Store(true)
			return
		}
		switch request[0] {
		case requestStop:
			stop()
		case requestReload:
			reload()
		}
	}
}

// Close lets go of the process. It exits, unless a successor has been sent it.
func (r *Retired) Close() { _ = r.conn.Close() }

// Stop has the process exit with success.
func (r *Retired) Stop() {
	_, _ = r.conn.Write([]byte{stoppedCleanly}) // it may have exited already
	r.Close()
}

// Outlive is all that an old process does after [Successor.Commit]. It returns when the last
// of its pipes has ended, unless stay is set, and in any case when the process that serves has exited.
// The end of ctx asks that one to stop, and each of reloads asks it to reload.
func (s *Successor) Outlive(ctx context.Context, pipes *Pipes, stay bool, reloads <-chan os.Signal) error {
	conn := s.channel.conn
	stopped := make(chan error, 1)
	go func() {
		if _, err := conn.Read(make([]byte, 1)); err != nil {
			stopped <- errors.New("the process that took over has ended without stopping; see the log")
		}
		close(stopped)
	}()
	var unneeded <-chan struct{}
	if !stay {
		unneeded = pipes.ended()
	}
	children := make(chan os.Signal, 1)
	signal.Notify(children, syscall.SIGCHLD)
	defer signal.Stop(children)
	request := func(what byte) { _, _ = conn.Write([]byte{what}) } // if it has gone, stopped says so
	for stop, repeat := ctx.Done(), (<-chan time.Time)(nil); ; {
		select {
		case err := <-stopped:
			return err
		case <-unneeded:
			if unneeded = nil; ctx.Err() == nil {
				return nil
			}
		case <-stop:
			stop, repeat = nil, time.Tick(stopEvery)
			request(requestStop)
		case <-repeat:
			request(requestStop)
		case <-reloads:
			request(requestReload)
		case <-children:
			time.AfterFunc(reapDelay, reapChildren)
		}
	}
}

// reapChildren also collects the later processes that this one inherits as process 1 of a container.
func reapChildren() {
	for {
		if pid, _ := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); pid <= 0 {
			return
		}
	}
}
