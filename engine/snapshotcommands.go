package engine

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/quirks"
)

// A commandsSnapshot is the part of a [snapshot] that has what is being said:
// our commands, queued or unanswered, and the server's messages that are not yet delivered.
type commandsSnapshot struct {
	// Requests begins with those that are queued, in order.
	Requests []requestSnapshot
	Pending  []pendingSnapshot
	Batches  map[string]batchSnapshot
	Held     []heldSnapshot

	LastID     RequestID
	LastLabel  uint64
	Unlabelled map[string]bool
	Stalled    bool
	Lag        time.Duration
}

var classNames = []string{
	userClass: "user", setupClass: "setup", joinClass: "join", syncClass: "sync", probeClass: "probe", backgroundClass: "background", dripClass: "drip",
}

type requestSnapshot struct {
	ID      RequestID
	Class   string
	Command messageSnapshot
	// Lines holds those that are still to be sent.
	Lines                                              []messageSnapshot
	Size, SentLines, Retries                           int
	NotBefore                                          time.Time
	Internal, Urgent, ShowsErrors, AwaitsTarget, Final bool
	Err                                                *errorSnapshot
	Parted                                             []Channel
}

type pendingSnapshot struct {
	Request                             int // an index into Requests
	Line                                messageSnapshot
	Subject, Label                      string
	Size                                int
	Sent, Progressed, Expires, AssumeAt time.Time
	Read, NeedsEcho, Echoed, Barrier    bool
	Refusal, Ambiguous                  *errorSnapshot
	Throttled                           *quirks.Throttled
}

// A pendingRef is an index into Pending, plus one. Zero refers to no command.
type pendingRef int

func refTo(pending []*pendingCommand, cmd *pendingCommand) pendingRef {
	return pendingRef(slices.Index(pending, cmd) + 1)
}

func (ref pendingRef) in(pending []*pendingCommand) *pendingCommand {
	if ref < 1 || int(ref) > len(pending) {
		return nil
	}
	return pending[ref-1]
}

type batchSnapshot struct {
	Depth      int
	Historical bool
	Buffer     string
	Answers    pendingRef
	// Head is set for a multiline message.
	Head  *messageSnapshot
	First messageSnapshot
	Parts []Part
	Bytes int
}

type heldSnapshot struct {
	Message messageSnapshot
	Buffer  string
	After   pendingRef
	Until   time.Time
}

// A messageSnapshot is not a line, since the text of a queued message may hold line breaks.
type messageSnapshot struct {
	Tags            map[string]string
	Source, Command string
	Params          []string
}

func snapshotMessage(m ircmsg.Message) messageSnapshot {
	return messageSnapshot{m.AllTags(), m.Source, m.Command, m.Params}
}

func (s messageSnapshot) message() ircmsg.Message {
	return ircmsg.MakeMessage(s.Tags, s.Source, s.Command, s.Params...)
}

type errorSnapshot struct {
	Text    string
	Reply   *messageSnapshot
	Dropped *DroppedError
}

func snapshotError(err error) *errorSnapshot {
	if err == nil {
		return nil
	}
	s := &errorSnapshot{Text: err.Error()}
	if refusal, ok := errors.AsType[*ReplyError](err); ok {
		s.Reply = new(snapshotMessage(refusal.Reply))
	}
	s.Dropped, _ = errors.AsType[*DroppedError](err)
	return s
}

func (s *errorSnapshot) error() error {
	switch {
	case s == nil:
		return nil
	case s.Reply != nil:
		return &ReplyError{s.Reply.message()}
	case s.Dropped != nil:
		return s.Dropped
	}
	for _, known := range []error{ErrTimeout, ErrCancelled, ErrNotSent, ErrUnconfirmed} {
		if s.Text == known.Error() {
			return known
		}
	}
	return errors.New(s.Text)
}

// outlivesCore reports whether a queued request goes in a snapshot. The engine's own that
// have callbacks do not: the parts that made them make them again.
func (r *request) outlivesCore() bool {
	if r.internal {
		return r.needed == nil && r.onReply == nil && r.onDone == nil && r.onFailure == nil
	}
	return r.class == userClass || r.retries > 0
}

func (c *Core) snapshotCommands() commandsSnapshot {
	t := c.tracker
	s := commandsSnapshot{
		LastID: c.requests.lastID, LastLabel: c.lastLabel, Unlabelled: t.unlabelled, Stalled: t.stalled, Lag: t.lag, Batches: map[string]batchSnapshot{},
	}
	indexes := map[*request]int{}
	add := func(r *request, lines []ircmsg.Message) {
		saved := requestSnapshot{
			ID: r.id, Class: classNames[r.class], Command: snapshotMessage(r.command), Size: r.size, SentLines: r.sentLines, Retries: r.retries,
			NotBefore: r.notBefore, Internal: r.internal, Urgent: r.urgent, ShowsErrors: r.showsErrors, AwaitsTarget: r.awaitsTarget, Final: r.final,
			Err: snapshotError(r.err), Parted: r.parted,
		}
		for _, line := range lines {
			saved.Lines = append(saved.Lines, snapshotMessage(line))
		}
		indexes[r], s.Requests = len(s.Requests), append(s.Requests, saved)
	}
	for _, r := range slices.Concat(c.requests.user.requests, c.requests.background.requests) {
		if r.outlivesCore() {
			add(r, r.lines)
		}
	}
	for _, cmd := range t.pending {
		if _, added := indexes[cmd.request]; !added {
			add(cmd.request, nil)
		}
		s.Pending = append(s.Pending, pendingSnapshot{
			Request: indexes[cmd.request], Line: snapshotMessage(cmd.line), Subject: cmd.subject, Label: cmd.label, Size: cmd.size,
			Sent: cmd.sent, Progressed: cmd.progressed, Expires: cmd.expires, AssumeAt: cmd.assumeAt,
			Read: cmd.read, NeedsEcho: cmd.needsEcho, Echoed: cmd.echoed, Barrier: cmd.barrier,
			Refusal: snapshotError(cmd.refusal), Ambiguous: snapshotError(cmd.ambiguous), Throttled: cmd.throttled,
		})
	}
	for id, b := range c.router.batches {
		saved := batchSnapshot{Depth: b.depth, Historical: b.historical, Buffer: b.buffer, Answers: refTo(t.pending, b.pending)}
		if ml := b.multiline; ml != nil {
			saved.Head, saved.First, saved.Parts, saved.Bytes = new(snapshotMessage(ml.head)), snapshotMessage(ml.first), ml.parts, ml.bytes
		}
		s.Batches[id] = saved
	}
	for _, h := range c.router.held {
		s.Held = append(s.Held, heldSnapshot{snapshotMessage(h.message), h.buffer, refTo(t.pending, h.after), h.until})
	}
	return s
}

var errBadSnapshot = errors.New("the snapshot of the commands contradicts itself")

func (s *commandsSnapshot) validate() error {
	for _, r := range s.Requests {
		if class := named[class](classNames, r.Class); len(r.Lines) > 0 && class != userClass && class != backgroundClass {
			return errBadSnapshot
		}
	}
	for _, cmd := range s.Pending {
		if cmd.Request < 0 || cmd.Request >= len(s.Requests) {
			return errBadSnapshot
		}
	}
	for _, b := range s.Batches {
		if len(b.Parts) > 0 && len(b.First.Params) == 0 {
			return errBadSnapshot
		}
	}
	return nil
}

func (c *Core) restoreCommands(s commandsSnapshot) {
	t := c.tracker
	c.requests.lastID, c.lastLabel, t.stalled, t.lag = s.LastID, s.LastLabel, s.Stalled, s.Lag
	maps.Copy(t.unlabelled, s.Unlabelled)
	requests := make([]*request, len(s.Requests))
	for i := range s.Requests {
		requests[i] = c.restoreRequest(&s.Requests[i])
	}
	for _, p := range s.Pending {
		cmd := &pendingCommand{
			request: requests[p.Request], line: p.Line.message(), command: p.Line.Command, subject: p.Subject, label: p.Label, size: p.Size,
			sent: p.Sent, progressed: p.Progressed, expires: p.Expires, assumeAt: p.AssumeAt,
			read: p.Read, needsEcho: p.NeedsEcho, echoed: p.Echoed, barrier: p.Barrier,
			refusal: p.Refusal.error(), ambiguous: p.Ambiguous.error(), throttled: p.Throttled,
		}
		cmd.spec, _ = t.specOf(&cmd.line)
		cmd.request.unanswered++
		t.pending = append(t.pending, cmd)
		if cmd.command != "JOIN" { // the joins have a snapshot of their own
			t.listener.commandSent(cmd)
		}
	}
	for id, saved := range s.Batches {
		b := &batch{depth: saved.Depth, historical: saved.Historical, buffer: saved.Buffer, pending: saved.Answers.in(t.pending)}
		if saved.Head != nil {
			b.multiline = &multiline{head: saved.Head.message(), first: saved.First.message(), parts: saved.Parts, bytes: saved.Bytes}
		}
		c.router.batches[id] = b
	}
	for _, h := range s.Held {
		c.router.held = append(c.router.held, heldMessage{h.Message.message(), h.Buffer, h.After.in(t.pending), h.Until})
	}
}

// restoreRequest also queues the request, if it has lines to send.
func (c *Core) restoreRequest(s *requestSnapshot) *request {
	r := &request{
		id: s.ID, class: named[class](classNames, s.Class), command: s.Command.message(), size: s.Size, sentLines: s.SentLines, retries: s.Retries,
		notBefore: s.NotBefore, internal: s.Internal, urgent: s.Urgent, showsErrors: s.ShowsErrors, awaitsTarget: s.AwaitsTarget, final: s.Final,
		err: s.Err.error(), parted: s.Parted,
	}
	for _, line := range s.Lines {
		r.lines = append(r.lines, line.message())
	}
	if !r.internal && r.command.Command == "METADATA" {
		c.editor.prepare(r)
	}
	if len(r.parted) > 0 {
		c.joiner.undoPartIfCancelled(r)
	}
	if q := c.requests.queueOf(r.class); len(r.lines) > 0 {
		q.requests = append(q.requests, r)
		q.count(r, 1)
	}
	return r
}
