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
	after   *flight // nil if it only keeps its place behind another
	until   time.Time
}

// holdBack reports whether it has kept m for later.
func (c *Core) holdBack(m *ircmsg.Message) bool {
	if len(c.held) == 0 && (len(c.flights) == 0 || c.HasCap("echo-message")) {
		return false
	}
	if !wire.IsChat(m.Command) || m.HasTag("batch") || !strings.Contains(m.Source, "!") || c.state.IsSelf(m.Nick()) || len(c.held) >= maxHeldBack {
		c.releaseHeld(len(c.held) >= maxHeldBack || m.HasTag("batch") || c.endsHolding(m))
		return false
	}
	buffer := c.targetOf(m)
	if c.state.IsSelf(buffer) {
		buffer = m.Nick()
	}
	h := heldMessage{message: *m, buffer: buffer, until: c.now.Add(maxHoldBack)}
	for _, f := range c.flights {
		if f.needsEcho && !f.request.own && c.state.Equal(f.subject, buffer) {
			h.after = f
		}
	}
	if h.after == nil && !slices.ContainsFunc(c.held, func(other heldMessage) bool { return c.state.Equal(other.buffer, buffer) }) {
		return false
	}
	c.held = append(c.held, h)
	return true
}

// endsHolding reports whether m changes who or where a held message is from.
func (c *Core) endsHolding(m *ircmsg.Message) bool {
	switch m.Command {
	case "KICK", "ERROR":
		return true
	case "NICK", "PART", "QUIT":
		return c.state.IsSelf(m.Nick()) || slices.ContainsFunc(c.held, func(h heldMessage) bool { return c.state.Equal(h.message.Nick(), m.Nick()) })
	default:
		return false
	}
}

// releaseHeld delivers the messages that have no more reason to wait, or all.
func (c *Core) releaseHeld(all bool) {
	for len(c.held) > 0 {
		h := c.held[0]
		if !all && h.after != nil && !h.after.landed && !c.due(h.until) {
			return
		}
		c.held = c.held[1:]
		c.present(Message{Message: h.message}, nil)
	}
	c.held = nil
}

func (c *Core) heldDeadline() time.Time {
	if len(c.held) == 0 {
		return time.Time{}
	}
	return c.held[0].until
}
