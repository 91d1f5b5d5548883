package engine

import (
	"fmt"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/wire"
)

// Limits on a server's batches. Past them we cannot tell history from the
// present, so the connection is closed.
const (
	maxOpenBatches = 256
	maxBatchDepth  = 16
)

// A batch is one that the server has opened and not yet closed.
type batch struct {
	depth      int
	historical bool
	buffer     string     // whose history it is, if it says
	flight     *flight    // that the batch answers
	multiline  *multiline // set if the batch is one message
}

func (c *Core) routeBatch(m *ircmsg.Message, parent *batch) {
	ref := wire.Param(m, 0)
	if id, ok := strings.CutPrefix(ref, "+"); ok && id != "" {
		c.openBatch(m, id, parent)
	} else if id, ok := strings.CutPrefix(ref, "-"); ok {
		c.closeBatch(id)
	}
}

func (c *Core) openBatch(m *ircmsg.Message, id string, parent *batch) {
	var b batch
	if parent != nil {
		b = *parent
		b.multiline = nil
	} else {
		b.flight, _ = c.match(m)
	}
	b.depth++
	switch wire.Param(m, 1) {
	case "chathistory", "draft/chathistory", "znc.in/playback":
		b.historical, b.buffer = true, wire.Param(m, 2)
	case "soju.im/search":
		b.historical = true
	case multilineCap:
		b.multiline = &multiline{head: *m}
	}
	if len(c.batches) >= maxOpenBatches || b.depth > maxBatchDepth {
		c.fail(fmt.Errorf("the server opened more than %d batches, or nested more than %d", maxOpenBatches, maxBatchDepth))
		return
	}
	if b.flight != nil && !b.flight.landed {
		c.progress(b.flight)
		if r := b.flight.request; r.onReply != nil && wire.Param(m, 1) == "metadata" {
			r.onReply(m) // even an empty one answers a SYNC
		}
	}
	c.batches[strings.Clone(id)] = &b
}

func (c *Core) closeBatch(id string) {
	b := c.batches[id]
	delete(c.batches, id)
	if b == nil {
		return
	}
	if b.flight != nil && b.flight.landed {
		b.flight = nil
	}
	c.presentParts(b)
	if b.depth == 1 && b.flight != nil && (b.flight.endsWithBatch() || b.multiline != nil) {
		c.land(b.flight, nil)
	}
}
