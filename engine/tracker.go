package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/quirks"
	"example.com/sluice/wire"
)

const (
	// A line times out when the server has made no progress on it, or on those
	// before it, for replyTimeout, and in any case at maxPending.
	replyTimeout = 30 * time.Second
	maxPending   = 10 * time.Minute
	// echoGrace is how long a message waits for more replies after its echo. Solanum
	// keeps the batch of one to a service open for 20 seconds or so.
	echoGrace = time.Second
)

// A pendingCommand is one line that has been sent and not yet fully answered.
//
// A server reads a client's lines in order, so a reply to one shows that it
// has read all before. That is what the scheduler paces by.
type pendingCommand struct {
	request *request
	line    ircmsg.Message
	command string
	subject string // the nick, channel or token that its replies name
	// label is cleared once the server answers the line without it.
	label string
	spec  *replySpec

	size int
	sent time.Time
	// progressed is when the server last answered this line or one before it.
	progressed time.Time
	// expires is when it times out in spite of any progress.
	expires time.Time
	// assumeAt is when a PING counts as answered, on a server that may ignore it.
	assumeAt time.Time
	read     bool // by the server
	done     bool

	// needsEcho is set for a message that the server will not echo. We do, once it can no longer be refused.
	needsEcho bool
	echoed    bool
	// refusal is the first error in reply, and throttled is set if that says to try later.
	refusal   error
	throttled *quirks.Throttled
	// ambiguous is set while a refusal may be about this message or about another.
	ambiguous error

	// barrier is set for a PING after a stall. Replies before its PONG are not for the lines behind it.
	barrier bool
}

// A commandListener is told what becomes of each command that a [tracker] sends.
type commandListener interface {
	commandSent(*pendingCommand)
	// commandRead is called at the first reply.
	commandRead(*pendingCommand)
	commandDone(*pendingCommand, error)
}

// A tracker sends commands and matches the server's replies to them: by label
// where the server has labeled-response, and otherwise by [replySpec].
type tracker struct {
	*upstream
	encoder  *encoder
	pacer    *pacer
	writer   *writer
	listener commandListener

	pending []*pendingCommand // in the order sent
	// unlabelled holds the commands whose labels the server has ignored.
	unlabelled map[string]bool
	// stalled is set when a line has timed out unread, so that its replies may still come.
	stalled bool
	lag     time.Duration // of the latest first reply
}

func newTracker(w *writer, listener commandListener) *tracker {
	return &tracker{upstream: w.upstream, encoder: w.encoder, pacer: w.pacer, writer: w, listener: listener, unlabelled: map[string]bool{}}
}

// timeoutAt returns when cmd times out, unless the server makes progress first.
func (t *tracker) timeoutAt(cmd *pendingCommand) time.Time {
	timeout := replyTimeout
	if t.family.SlowReplies {
		timeout *= 2
	}
	return sooner(cmd.progressed.Add(timeout), cmd.expires)
}

// send sends the next line of r.
func (t *tracker) send(r *request) *pendingCommand {
	m := r.lines[0]
	r.lines, r.notBefore = r.lines[1:], time.Time{}
	r.sentLines++
	if t.stalled && m.Command != "PING" {
		t.ping(syncClass, nil)
	}
	cmd := t.track(r, &m)
	lines := []ircmsg.Message{m}
	if parts := t.encoder.partsOf(&m); len(parts) > 1 {
		lines = t.encoder.multilineBatch(&m, parts)
	}
	if t.labelled() && m.Command != "PING" && !t.unlabelled[m.Command] {
		cmd.label = t.newLabel()
		first := lines[0]
		lines[0] = ircmsg.MakeMessage(first.ClientOnlyTags(), "", first.Command, first.Params...)
		lines[0].SetTag("label", cmd.label)
	}
	for _, line := range lines {
		cmd.size += t.writer.write(line)
	}
	cmd.needsEcho = t.lacksEcho(&m)
	return cmd
}

// track starts waiting for the replies to m, a line of r.
func (t *tracker) track(r *request, m *ircmsg.Message) *pendingCommand {
	cmd := &pendingCommand{request: r, line: *m, command: m.Command, sent: t.now, progressed: t.now, expires: t.now.Add(maxPending)}
	cmd.spec, cmd.subject = t.specOf(m)
	if m.Command == "PING" {
		cmd.barrier, t.stalled = t.stalled, false
	}
	r.unanswered++
	t.pending = append(t.pending, cmd)
	t.listener.commandSent(cmd)
	return cmd
}

// lacksEcho reports whether m is a message that the server will not echo. One to ourselves comes back anyway.
func (t *tracker) lacksEcho(m *ircmsg.Message) bool {
	return wire.IsChat(m.Command) && !t.HasCap("echo-message") && len(m.Params) > 0 && !t.state.IsSelf(m.Params[0])
}

// match returns the command that a message outside any batch answers, if any,
// and whether it is the last reply.
func (t *tracker) match(m *ircmsg.Message) (cmd *pendingCommand, last bool) {
	if len(t.pending) == 0 {
		return nil, false
	}
	if label := wire.Tag(m, "label"); label != "" {
		i := slices.IndexFunc(t.pending, func(cmd *pendingCommand) bool { return cmd.label == label })
		if i < 0 {
			return nil, false
		}
		cmd = t.pending[i]
		if quirks.MoreFollows(&cmd.line, m) {
			cmd.label = ""
		}
		return cmd, cmd.label != ""
	}
	if m.Command == "PONG" {
		cmd = t.pingOf(m)
		return cmd, cmd != nil
	}
	for _, cmd := range t.pending {
		if claimed, last := t.claims(cmd, m); claimed {
			cmd.label = ""
			return cmd, last
		}
		if cmd.barrier {
			break
		}
	}
	return nil, false
}

// progress notes a reply to cmd.
func (t *tracker) progress(cmd *pendingCommand) {
	if !cmd.read {
		for _, earlier := range slices.Clone(t.pending[:slices.Index(t.pending, cmd)]) {
			if cmd.spec == &pingSpec && earlier.label != "" && !earlier.read && !t.pacer.unlimited {
				t.unlabelled[earlier.command], earlier.label = true, ""
			}
			earlier.read = true
			if earlier.needsSync() || !earlier.assumeAt.IsZero() {
				t.complete(earlier, nil)
			}
		}
		cmd.read, t.lag = true, t.now.Sub(cmd.sent)
		t.listener.commandRead(cmd)
	}
	// Those behind cmd wait for it, so their time starts over as well.
	for _, waiting := range t.pending[slices.Index(t.pending, cmd):] {
		waiting.progressed = t.now
	}
}

// complete stops waiting for replies to cmd. A refusal that it has had takes the place of err.
func (t *tracker) complete(cmd *pendingCommand, err error) {
	if cmd.done {
		return
	}
	cmd.done = true
	t.pending = slices.DeleteFunc(t.pending, func(other *pendingCommand) bool { return other == cmd })
	cmd.request.unanswered--
	t.listener.commandDone(cmd, cmp.Or(cmd.ambiguous, cmd.refusal, err))
}

// abort completes every command, for a connection that has ended.
func (t *tracker) abort() {
	for len(t.pending) > 0 {
		cmd, err := t.pending[0], ErrUnconfirmed
		if cmd.echoed && wire.IsChat(cmd.command) {
			err = nil // only its batch was still open
		}
		t.complete(cmd, err)
	}
	t.unlabelled, t.stalled, t.lag = map[string]bool{}, false, 0
}

func (t *tracker) deadline() time.Time {
	var next time.Time
	for _, cmd := range t.pending {
		next = sooner(sooner(next, t.timeoutAt(cmd)), cmd.assumeAt)
	}
	return next
}

func (t *tracker) tick() {
	for {
		i := slices.IndexFunc(t.pending, func(cmd *pendingCommand) bool { return t.due(t.timeoutAt(cmd)) || t.due(cmd.assumeAt) })
		if i < 0 {
			return
		}
		switch cmd := t.pending[i]; {
		case t.due(cmd.assumeAt):
			t.assumePong(cmd)
		case cmd.read && cmd.spec == &chatSpec: // the server has passed over its label, or has left its batch open
			t.complete(cmd, nil)
		default:
			t.stalled = t.stalled || !cmd.read && !t.labelled()
			t.complete(cmd, ErrTimeout)
		}
	}
}

// needsSync reports whether only the reply to a later line can show that cmd is over.
func (cmd *pendingCommand) needsSync() bool {
	return cmd.label == "" && (cmd.spec.sync != syncNever || cmd.throttled != nil)
}

// endsWithBatch reports whether the batch that answers cmd is the whole answer.
func (cmd *pendingCommand) endsWithBatch() bool { return cmd.label != "" || cmd.spec.batch != "" }

// labelledCommand returns the command of ours that m answers by its label, or "".
func (t *tracker) labelledCommand(m *ircmsg.Message) string {
	for _, cmd := range t.pending {
		if cmd.label != "" && cmd.label == wire.Tag(m, "label") {
			return cmd.command
		}
	}
	return ""
}

// attributeRefusal takes the refusal of a message where neither labels nor echoes show
// which one it is. It returns the messages that it may be about, oldest first,
// and reports whether they have now all been refused.
func (t *tracker) attributeRefusal(cmd *pendingCommand, m *ircmsg.Message) (suspects []*pendingCommand, certain bool) {
	for _, other := range t.pending {
		if !other.needsSync() && slices.Contains(suspects, cmd) {
			break // its reply will come before any refusal of a later message
		}
		if other.needsEcho && other.needsSync() && t.state.Equal(other.subject, cmd.subject) {
			suspects = append(suspects, other)
		}
	}
	certain = !slices.ContainsFunc(suspects, func(other *pendingCommand) bool { return other != cmd && other.refusal == nil })
	for _, suspect := range suspects {
		suspect.ambiguous = nil
		if !certain {
			suspect.ambiguous = &DroppedError{Reason: wire.Last(m), Uncertain: true}
		}
	}
	return suspects, certain
}

func (t *tracker) isUnconfirmed(target string) bool {
	return slices.ContainsFunc(t.pending, func(cmd *pendingCommand) bool {
		return wire.IsChat(cmd.command) && (!cmd.read || cmd.throttled != nil) && t.state.Equal(cmd.subject, target)
	})
}
