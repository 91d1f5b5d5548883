package serve

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"
)

const (
	// maxLogQueue is how many entries may wait for the log's writer.
	maxLogQueue = 4096
	// logLinger bounds the wait for the last entries to be written.
	logLinger = 2 * time.Second
)

// A logQueue writes the log on a goroutine of its own. Networks log with their lock
// held, so a writer that blocks, such as a full pipe, must not make them wait.
type logQueue struct {
	out     slog.Handler
	entries chan *logEntry
	dropped atomic.Int64
	quit    chan struct{}
	done    chan struct{}
}

type logEntry struct {
	handler slog.Handler
	record  slog.Record
}

// queueLog returns a logger that never waits for log, and a function that writes what is left.
func queueLog(log *slog.Logger) (queued *slog.Logger, stop func()) {
	q := &logQueue{out: log.Handler(), entries: make(chan *logEntry, maxLogQueue), quit: make(chan struct{}), done: make(chan struct{})}
	go q.run()
	return slog.New(queuedHandler{q.out, q}), q.stop
}

func (q *logQueue) run() {
	defer close(q.done)
	for {
		select {
		case entry := <-q.entries:
			q.write(entry)
		case <-q.quit:
			for len(q.entries) > 0 {
				q.write(<-q.entries)
			}
			return
		}
	}
}

// write ignores errors, as a [slog.Logger] does.
func (q *logQueue) write(entry *logEntry) {
	_ = entry.handler.Handle(context.Background(), entry.record)
	if len(q.entries) == 0 && q.dropped.Load() > 0 {
		slog.New(q.out).Error("dropped log entries because the log was not being read", "count", q.dropped.Swap(0))
	}
}

func (q *logQueue) stop() {
	close(q.quit)
	select {
	case <-q.done:
	case <-time.After(logLinger):
	}
}

// A queuedHandler puts its records on a logQueue.
type queuedHandler struct {
	slog.Handler
	queue *logQueue
}

func (h queuedHandler) Handle(_ context.Context, record slog.Record) error {
	select {
	case h.queue.entries <- &logEntry{h.Handler, record.Clone()}:
	default:
		h.queue.dropped.Add(1)
	}
	return nil
}

func (h queuedHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return queuedHandler{h.Handler.WithAttrs(attrs), h.queue}
}

func (h queuedHandler) WithGroup(name string) slog.Handler {
	return queuedHandler{h.Handler.WithGroup(name), h.queue}
}
