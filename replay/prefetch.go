package replay

import (
	"errors"

	"github.com/ergochat/irc-go/ircmsg"
)

// chunkSize is how many lines are read ahead at a time.
const chunkSize = 512

// A fetched is one result of [Reader.Next], with its line parsed.
type fetched struct {
	Entry
	message ircmsg.Message // without a command if the line is malformed
	err     error
}

// A prefetcher reads and parses the next chunk of a log while the last is
// played. Without it, BenchmarkReplay plays about a fifth fewer lines a second
// on two cores. Each chunk has a goroutine of its own, so there is nothing to stop.
type prefetcher struct {
	reader *Reader
	chunk  []fetched
	taken  int
	ready  chan []fetched
}

func newPrefetcher(reader *Reader) *prefetcher {
	p := &prefetcher{reader: reader, ready: make(chan []fetched, 1)}
	go p.fill(nil)
	return p
}

// next returns a result that is valid until the following call. It must not
// be called after one whose error is other than a [*LineError].
func (p *prefetcher) next() *fetched {
	if p.taken == len(p.chunk) {
		spent := p.chunk
		p.chunk, p.taken = <-p.ready, 0
		if !isFinal(p.chunk[len(p.chunk)-1].err) {
			go p.fill(spent[:0])
		}
	}
	p.taken++
	return &p.chunk[p.taken-1]
}

func (p *prefetcher) fill(chunk []fetched) {
	for {
		var f fetched
		f.Entry, f.err = p.reader.Next()
		if f.err == nil && !f.Sent {
			if m, err := ircmsg.ParseLine(f.Line); err == nil {
				f.message = m
			}
			if f.Time.IsZero() {
				f.Time = serverTime(f.Line)
			}
		}
		chunk = append(chunk, f)
		if len(chunk) == chunkSize || isFinal(f.err) {
			p.ready <- chunk
			return
		}
	}
}

func isFinal(err error) bool {
	_, skipped := errors.AsType[*LineError](err)
	return err != nil && !skipped
}
