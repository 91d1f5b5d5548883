package wire

import (
	"errors"
	"io"
	"sync"
	"time"
)

// ErrBacklog reports a peer that let more output pile up than its limit allows.
var ErrBacklog = errors.New("the peer has stopped reading")

const (
	// lingerTime bounds the wait for a peer to take the last output.
	lingerTime = 2 * time.Second

	// keptBuffer is the largest buffer that outlives the burst that grew it.
	keptBuffer = 32 << 10
)

// A Sink is what a Writer writes to.
type Sink interface {
	io.WriteCloser
	SetWriteDeadline(time.Time) error
}

// A Writer sends to a connection or a file without making its caller wait. Output that
// arrives during a write goes out together in the next. When more than the
// limit is unwritten, the connection is closed.
//
// A Writer is safe for concurrent use.
type Writer struct {
	conn  Sink
	limit int
	done  chan struct{}

	mu      sync.Mutex
	wake    sync.Cond
	drained sync.Cond
	queued  []byte
	writing int // bytes taken from queued and not yet accepted by conn
	closing bool
	err     error
}

// NewWriter starts a Writer that owns the closing of conn. Call Close to
// release it.
func NewWriter(conn Sink, limit int) *Writer {
	w := &Writer{conn: conn, limit: limit, done: make(chan struct{})}
	w.wake.L, w.drained.L = &w.mu, &w.mu
	go w.run()
	return w
}

// Queue adds p to the output.
func (w *Writer) Queue(p []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.closing:
	case w.writing+len(w.queued)+len(p) > w.limit:
		w.queued, w.err = nil, ErrBacklog
		w.finish(0)
	default:
		w.queued = append(w.queued, p...)
		w.wake.Signal()
	}
}

// Backlog returns how many bytes are not yet written.
func (w *Writer) Backlog() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.writing + len(w.queued)
}

// Drain waits until the backlog is at most size, and reports whether the Writer is still open.
func (w *Writer) Drain(size int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.writing+len(w.queued) > size && !w.closing {
		w.drained.Wait()
	}
	return !w.closing
}

// Close closes the connection once the queued output is written, or after a
// short while if the peer does not take it. It does not wait.
func (w *Writer) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closing {
		w.finish(lingerTime)
	}
}

// Closed reports whether the Writer takes no more output.
func (w *Writer) Closed() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.closing
}

// Wait returns when the connection is closed, with the fault that closed it, if any.
func (w *Writer) Wait() error {
	<-w.done
	return w.err
}

func (w *Writer) finish(linger time.Duration) {
	w.closing = true
	_ = w.conn.SetWriteDeadline(time.Now().Add(linger)) // fails only if closed, or for a plain file
	w.wake.Signal()
	w.drained.Broadcast()
}

func (w *Writer) run() {
	defer close(w.done)
	defer w.conn.Close()
	var buf []byte
	for {
		if buf = w.swap(buf); len(buf) == 0 {
			return
		}
		if _, err := w.conn.Write(buf); err != nil {
			w.fail(err)
			return
		}
	}
}

// swap waits for output and trades the spent buffer for it. It returns nothing
// once the Writer is closed and empty.
func (w *Writer) swap(spent []byte) []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writing = 0
	w.drained.Broadcast()
	if len(w.queued) == 0 && cap(spent) > keptBuffer {
		spent, w.queued = nil, nil
	}
	for len(w.queued) == 0 && !w.closing {
		w.wake.Wait()
	}
	next := w.queued
	w.queued, w.writing = spent[:0], len(next)
	return next
}

func (w *Writer) fail(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closing {
		w.closing, w.queued, w.err = true, nil, err
		w.drained.Broadcast()
	}
}
