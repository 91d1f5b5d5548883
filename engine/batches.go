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
	buffer     string          // whose history it is, if it says
	pending    *pendingCommand // that the batch answers
	multiline  *multiline      // set if the batch is one message
}

func (rt *router) routeBatch(m *ircmsg.Message, parent *batch) {
	ref := wire.Param(m, 0)
	if id, ok := strings.CutPrefix(ref, "+"); ok && id != "" {
		rt.openBatch(m, id, parent)
	} else if id, ok := strings.CutPrefix(ref, "-"); ok {
		rt.closeBatch(id)
	}
}

func (rt *router) openBatch(m *ircmsg.Message, id string, parent *batch) {
	var b batch
	if parent != nil {
		b = *parent
		b.multiline = nil
	} else {
		b.pending, _ = rt.tracker.match(m)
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
	if len(rt.batches) >= maxOpenBatches || b.depth > maxBatchDepth {
		rt.fail(fmt.Errorf("the server opened more than %d batches, or nested more than %d", maxOpenBatches, maxBatchDepth))
		return
	}
	if b.pending != nil && !b.pending.done {
		rt.tracker.progress(b.pending)
		if r := b.pending.request; r.onReply != nil && wire.Param(m, 1) == "metadata" {
			r.onReply(m) // even an empty one answers a SYNC
		}
	}
	rt.batches[strings.Clone(id)] = &b
}

func (rt *router) closeBatch(id string) {
	b := rt.batches[id]
	delete(rt.batches, id)
	if b == nil {
		return
	}
	if b.pending != nil && b.pending.done {
		b.pending = nil
	}
	rt.deliverParts(b)
	if b.depth == 1 && b.pending != nil && (b.pending.endsWithBatch() || b.multiline != nil) {
		rt.tracker.complete(b.pending, nil)
	}
}

func (rt *router) addPart(b *batch, m *ircmsg.Message) {
	ml := b.multiline
	if len(ml.parts) == 0 {
		ml.first = *m
	}
	ml.parts = append(ml.parts, Part{Text: strings.Clone(m.Params[1]), Continues: len(ml.parts) > 0 && m.HasTag(concatTag)})
	ml.bytes += len(m.Params[1])
	if ml.bytes >= maxReceivedBytes || len(ml.parts) >= maxReceivedLines {
		rt.deliverParts(b)
	}
}

// deliverParts reports the lines that b has gathered as one message.
func (rt *router) deliverParts(b *batch) {
	ml := b.multiline
	if ml == nil || len(ml.parts) == 0 {
		return
	}
	m := ircmsg.MakeMessage(ml.head.AllTags(), ml.first.Source, ml.first.Command, ml.first.Params[0], joinParts(ml.parts))
	rt.deliver(Message{Message: m, Parts: ml.parts, Historical: b.historical, Buffer: b.buffer}, b.pending)
	ml.parts, ml.bytes = nil, 0
	ml.head.DeleteTag("msgid") // it names what was just reported
}
