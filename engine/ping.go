package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/wire"
)

const (
	pingPrefix = "sluice-"

	// A server that has never answered a PING is taken to have read it after
	// firstPongTimeout, and from then on after pongTimeout.
	firstPongTimeout = 2 * time.Second
	pongTimeout      = 500 * time.Millisecond
	// No server that answers PING keeps a PONG back for longestStall.
	longestStall = time.Minute
)

// A pongRecord is what we know of whether a network answers PING. Some gateways do not.
type pongRecord uint8

const (
	pongsUntested pongRecord = iota
	pongsOverdue             // one has not come in time
	pongsIgnored             // and the connection was alive after that
	pongsAnswered
)

func (p pongRecord) missed() bool { return p == pongsOverdue || p == pongsIgnored }

func (t *tracker) ping(l class, onDone func(error)) {
	r := internalRequest(wire.New("PING", pingPrefix+t.newLabel()))
	r.class, r.onDone = l, onDone
	cmd := t.send(r)
	switch {
	case !t.mayIgnorePing():
	case t.pongs.missed():
		cmd.assumeAt = t.now.Add(pongTimeout)
	default:
		cmd.assumeAt = t.now.Add(firstPongTimeout)
	}
}

// assumePong goes on as if the PING cmd had been answered.
func (t *tracker) assumePong(cmd *pendingCommand) {
	if t.pongs == pongsUntested {
		t.pongs = pongsOverdue
	}
	if p := t.pacer; p.firstAssumed.IsZero() {
		p.firstAssumed = t.now
	} else if t.pongs == pongsIgnored && t.now.Sub(p.firstAssumed) > longestStall {
		p.backlog = nil
	}
	lag := t.lag
	t.progress(cmd)
	t.lag = lag
	t.complete(cmd, nil)
}

func (t *tracker) onPong(in *incoming) {
	in.hidden = true
	t.pongs = pongsAnswered
	if in.pending != nil { // the PONG confirms all earlier lines
		t.pacer.backlog = nil
	}
	for _, cmd := range t.pending {
		cmd.assumeAt = time.Time{}
	}
}

// pingOf returns the PING that a PONG answers, or nil. Servers put the token first or last, and some leave it out.
func (t *tracker) pingOf(pong *ircmsg.Message) *pendingCommand {
	var oldest *pendingCommand
	for _, cmd := range t.pending {
		if cmd.spec == &pingSpec && slices.Contains(pong.Params, cmd.subject) {
			return cmd
		} else if cmd.spec == &pingSpec && oldest == nil {
			oldest = cmd
		}
	}
	if slices.ContainsFunc(pong.Params, func(p string) bool { return p == aliveToken || strings.HasPrefix(p, pingPrefix) }) {
		return nil
	}
	return oldest
}
