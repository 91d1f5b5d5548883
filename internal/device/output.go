package device

import (
	"bytes"
	"log/slog"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/transport"
	"example.com/sluice/wire"
)

const (
	// The upstream waits for a client that has maxReplyBacklog unread, unless that does not shrink within stallTime.
	maxReplyBacklog = liveBudget / 2
	stallTime       = 5 * time.Second
)

// An output writes lines to one client, in order.
type output struct {
	// logger is replaced as more is known of the connection.
	logger atomic.Pointer[slog.Logger]
	writer *transport.Writer
	// sent counts the bytes queued.
	sent int
	// held is the labelled reply, if any, that is holding its first line back.
	held      *reply
	lastBatch uint64
	// muted is set once the client is to be sent nothing more; see [departure].
	muted bool
	// stalled is set when the upstream has waited for the client in vain.
	stalled atomic.Bool
	// scratch and tagged are reused for building lines.
	scratch, tagged []byte
}

func (o *output) log() *slog.Logger { return o.logger.Load() }

// send writes a message that is not part of a reply.
func (o *output) send(m ircmsg.Message) { o.sendLine(o.encode(m)) }

func (o *output) sendLine(line []byte) {
	o.release()
	o.queue(line)
}

// slowUpstream makes a long reply, which history does not keep, come at the pace at which the client reads.
func (o *output) slowUpstream(n network.Locked) {
	switch {
	case o.writer.Backlog() <= maxReplyBacklog:
		o.stalled.Store(false)
	case !o.stalled.Load():
		n.BeforeNextLine(func() { o.stalled.Store(!o.writer.DrainWithin(maxReplyBacklog, stallTime)) })
	}
}

// release writes a held line, so that what follows does not overtake it.
func (o *output) release() {
	if o.held != nil {
		o.held.openLabelBatch()
	}
}

func (o *output) queue(line []byte) {
	if !o.muted {
		o.sent += len(line)
		o.writer.Queue(line)
	}
}

// ended reports whether the client gets no more output.
func (o *output) ended() bool { return o.muted || o.writer.Closed() }

// queueTagged writes a line with one more tag, unless that has no value.
func (o *output) queueTagged(name, value string, line []byte) {
	if value == "" {
		o.queue(line)
		return
	}
	tagged := append(append(append(append(o.tagged[:0], '@'), name...), '='), ircmsg.EscapeTagValue(value)...)
	if rest, hasTags := bytes.CutPrefix(line, []byte("@")); hasTags {
		o.tagged = append(append(tagged, ';'), rest...)
	} else {
		o.tagged = append(append(tagged, ' '), line...)
	}
	o.queue(o.tagged)
}

// encode returns the line of m. If m cannot be encoded, it logs that and returns nil.
func (o *output) encode(m ircmsg.Message) []byte {
	line, err := wire.Encode(m)
	if err != nil {
		o.log().Warn("cannot send a message to a device", "command", m.Command, "err", err)
		return nil
	}
	return line
}

func (o *output) newBatch() string {
	o.lastBatch++
	return strconv.FormatUint(o.lastBatch, 36)
}
