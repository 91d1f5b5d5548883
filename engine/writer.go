package engine

import (
	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/wire"
)

// A writer collects the lines that the driver is to send.
type writer struct {
	*upstream
	encoder *encoder
	pacer   *pacer
	lines   []string // without CRLF
}

// write puts m on the wire at once and returns its length. It is for what the
// scheduler has released, and for what must never wait: PONG and registration.
func (w *writer) write(m ircmsg.Message) int {
	m, _ = w.encoder.encodeText(m)
	line, err := wire.Encode(m)
	if err != nil {
		// Callers' messages were checked on the way in, so the server gave us a name that cannot be sent back.
		w.emit(Skipped{err})
		return 0
	}
	w.lines = append(w.lines, string(line[:len(line)-2]))
	if !m.HasTag("batch") { // a server charges for a batch as a whole
		w.pacer.spend(&m, len(line))
	}
	return len(line)
}

// flush returns the lines written so far. The slice is valid until the next write.
func (w *writer) flush() []string {
	lines := w.lines
	w.lines = w.lines[:0]
	return lines
}
