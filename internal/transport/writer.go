// Package transport carries IRC lines over a connection: writing without
// waiting for the peer, and WebSockets in both directions.
package transport

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync"
	"time"

	"example.com/sluice/internal/panics"
)

// ErrBacklog reports a peer that let more output pile up than its limit allows.
var ErrBacklog = errors.New("the peer has stopped reading")

// lingerTime bounds the wait for a peer to take the last output.
const lingerTime = 2 * time.Second

// pieceSize is about how much is written at a time, so that the backlog shows a slow peer's progress.
const pieceSize = 256 << 10

// buffers are shared, so that an idle Writer holds none and a busy one does not grow its own anew.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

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
	drained sync.Cond
	queued  *bytes.Buffer // nil if there is nothing
	backlog int           // bytes not yet accepted by conn
	running bool          // the goroutine that writes, which an idle Writer does not have
	closing bool
	err     error
}

// NewWriter returns a Writer that owns the closing of conn. Call Close to
// release it.
func NewWriter(conn Sink, limit int) *Writer {
	w := &Writer{conn: conn, limit: limit, done: make(chan struct{})}
	w.drained.L = &w.mu
	return w
}

// Queue adds p to the output.
func (w *Writer) Queue(p []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.closing, len(p) == 0:
	case w.backlog+len(p) > w.limit:
		w.queued, w.backlog, w.err = nil, 0, ErrBacklog
		w.finish(0)
	default:
		if w.queued == nil {
			w.queued = buffers.Get().(*bytes.Buffer)
		}
		w.queued.Write(p)
		w.backlog += len(p)
		w.start()
	}
}

// Backlog returns how many bytes are not yet written.
func (w *Writer) Backlog() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.backlog
}

// Drain waits until the backlog is at most size, and reports whether the Writer is still open.
func (w *Writer) Drain(size int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.backlog > size && !w.closing {
		w.drained.Wait()
	}
	return !w.closing
}

// DrainWithin is like Drain, but also returns false once timeout has passed.
func (w *Writer) DrainWithin(size int, timeout time.Duration) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	expired := false
	timer := time.AfterFunc(timeout, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		expired = true
		w.drained.Broadcast()
	})
	defer timer.Stop()
	for w.backlog > size && !w.closing && !expired {
		w.drained.Wait()
	}
	return w.backlog <= size && !w.closing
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

// Wait returns when the connection is closed, with the fault that closed it, if
// any. A write that fails after [Writer.Close] is not one.
func (w *Writer) Wait() error {
	<-w.done
	return w.err
}

func (w *Writer) finish(linger time.Duration) {
	w.closing = true
	_ = w.conn.SetWriteDeadline(time.Now().Add(linger)) // fails only if closed, or for a plain file
	w.start()
	w.drained.Broadcast()
}

// start makes sure that a goroutine is writing. The caller holds mu.
func (w *Writer) start() {
	if !w.running {
		w.running = true
		go w.run()
	}
}

// run writes until nothing is queued. If the Writer is closing by then, it closes the connection.
func (w *Writer) run() {
	for {
		buf, closing := w.next()
		if buf == nil && closing {
			_ = w.conn.Close() // what could be written has been
			close(w.done)
		}
		if buf == nil {
			return
		}
		var err error
		if panicked := panics.Catch(func() { err = w.write(buf.Bytes()) }); panicked != nil || err != nil {
			w.fail(cmp.Or(panicked, err))
		}
		buf.Reset()
		buffers.Put(buf)
	}
}

// write writes p in pieces of whole lines, since a WebSocket makes a message of each.
func (w *Writer) write(p []byte) error {
	for len(p) > pieceSize {
		end := bytes.LastIndexByte(p[:pieceSize], '\n') + 1
		if end == 0 {
			break
		}
		if _, err := w.conn.Write(p[:end]); err != nil {
			return err
		}
		w.mu.Lock()
		w.backlog = max(w.backlog-end, 0)
		w.drained.Broadcast()
		w.mu.Unlock()
		p = p[end:]
	}
	_, err := w.conn.Write(p)
	return err
}

// next takes the queued output, once all before it is written. If there is none, its caller must end.
func (w *Writer) next() (buf *bytes.Buffer, closing bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	buf, w.queued, w.backlog = w.queued, nil, 0
	if buf != nil {
		w.backlog = buf.Len()
	}
	w.running = buf != nil || w.closing
	w.drained.Broadcast()
	return buf, w.closing
}

func (w *Writer) fail(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closing {
		w.closing, w.err = true, err
	}
	w.queued = nil
}
