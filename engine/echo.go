package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/wire"
)

// Limits on how long, and how many, messages wait for the echo of one of ours.
const (
	maxHoldBack = 5 * time.Second
	maxHeldBack = 256
)

// A heldMessage is someone else's message that has come while one of ours in
// the same conversation is unconfirmed. Without echo-message we report ours only
// once it is confirmed, and an answer must not be reported before its question.
type heldMessage struct {
	message ircmsg.Message
	buffer  string
	after   *pendingCommand // nil if it only keeps its place behind another
	until   time.Time
}

// holdBack reports whether it has kept m for later.
func (rt *router) holdBack(m *ircmsg.Message) bool {
	if len(rt.held) == 0 && !slices.ContainsFunc(rt.tracker.pending, func(cmd *pendingCommand) bool { return cmd.needsEcho }) {
		return false
	}
	if !wire.IsChat(m.Command) || m.HasTag("batch") || !strings.Contains(m.Source, "!") || rt.state.IsSelf(m.Nick()) || len(rt.held) >= maxHeldBack {
		rt.releaseHeld(len(rt.held) >= maxHeldBack || m.HasTag("batch") || rt.endsHolding(m))
		return false
	}
	buffer := rt.targetOf(m)
	if rt.state.IsSelf(buffer) {
		buffer = m.Nick()
	}
	h := heldMessage{message: *m, buffer: buffer, until: rt.now.Add(maxHoldBack)}
	for _, cmd := range rt.tracker.pending {
		if cmd.needsEcho && !cmd.request.internal && rt.state.Equal(cmd.subject, buffer) {
			h.after = cmd
		}
	}
	if h.after == nil && !slices.ContainsFunc(rt.held, func(other heldMessage) bool { return rt.state.Equal(other.buffer, buffer) }) {
		return false
	}
	rt.held = append(rt.held, h)
	return true
}

// endsHolding reports whether m must not overtake a held message: it is about the message, its sender or its channel.
func (rt *router) endsHolding(m *ircmsg.Message) bool {
	switch m.Command {
	case "KICK", "ERROR", "REDACT":
		return true
	case "MODE", "TOPIC":
		return slices.ContainsFunc(rt.held, func(h heldMessage) bool { return rt.state.Equal(h.buffer, wire.Param(m, 0)) })
	case "NICK", "PART", "QUIT":
		return rt.state.IsSelf(m.Nick()) || slices.ContainsFunc(rt.held, func(h heldMessage) bool { return rt.state.Equal(h.message.Nick(), m.Nick()) })
	default:
		return false
	}
}

// releaseHeld delivers the messages that have no more reason to wait, or all.
func (rt *router) releaseHeld(all bool) {
	for len(rt.held) > 0 {
		h := rt.held[0]
		if !all && h.after != nil && !h.after.done && !rt.due(h.until) {
			return
		}
		rt.held = rt.held[1:]
		rt.deliver(Message{Message: h.message}, nil)
	}
	rt.held = nil
}

func (rt *router) deadline() time.Time {
	if len(rt.held) == 0 {
		return time.Time{}
	}
	return rt.held[0].until
}

// echo reports our own message, which is the line of cmd.
func (rt *router) echo(cmd *pendingCommand) {
	m := ircmsg.MakeMessage(cmd.line.ClientOnlyTags(), rt.state.Self().Mask(), cmd.command, cmd.line.Params...)
	parts := rt.encoder.partsOf(&cmd.line)
	if len(parts) < 2 {
		parts = nil
	}
	if r := cmd.request; r.onReply == nil || !r.onReply(&m) {
		rt.deliver(Message{Message: m, Parts: parts}, cmd)
	}
}

// messageAnswered concludes a message that the server has answered with err, and returns its outcome.
func (rt *router) messageAnswered(cmd *pendingCommand, err error) error {
	// Solanum says nothing when it drops a NOTICE.
	if err == nil && cmd.command == "NOTICE" && !cmd.echoed && !cmd.needsEcho && rt.HasCap("echo-message") && rt.state.Channel(cmd.subject) != nil {
		err = &DroppedError{}
	}
	rt.pacer.lastTarget = ""
	if err == nil {
		rt.pacer.lastTarget, cmd.request.retries = rt.state.Fold(cmd.subject), 0
		if cmd.needsEcho {
			rt.echo(cmd)
		}
	}
	return err
}
