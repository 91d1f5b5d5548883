package engine

import (
	"cmp"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/quirks"
	"example.com/sluice/wire"
)

// A router finds the batch and the command that each message from the server
// belongs to, and passes it on. It also reports our own messages where the server does not echo them.
type router struct {
	*upstream
	encoder *encoder
	tracker *tracker
	pacer   *pacer
	// throttled is [scheduler.takeThrottled].
	throttled func(*pendingCommand, *ircmsg.Message) bool
	// deliver is given each message, and the command that it answers or nil.
	deliver func(Message, *pendingCommand)

	batches map[string]*batch
	held    []heldMessage
}

// receive takes a message from the server.
func (rt *router) receive(m *ircmsg.Message) {
	if !rt.holdBack(m) {
		rt.route(m)
		rt.releaseHeld(false)
	}
}

// commandAnswered returns the command of ours that m answers by its label or its batch, or "".
func (rt *router) commandAnswered(m *ircmsg.Message, parent *batch) string {
	if parent != nil && parent.pending != nil {
		return parent.pending.command
	}
	return rt.tracker.labelledCommand(m)
}

// route finds the batch and the request that m belongs to, and delivers it.
func (rt *router) route(m *ircmsg.Message) {
	parent := rt.batches[wire.Tag(m, "batch")]
	if parent == nil || !parent.historical {
		quirks.Repair(m, rt.state.Self().Name(), rt.commandAnswered(m, parent))
	}
	if m.Command == "BATCH" {
		rt.routeBatch(m, parent)
		return
	}
	var cmd *pendingCommand
	var last bool
	if parent != nil {
		cmd = parent.pending
	} else {
		cmd, last = rt.tracker.match(m)
	}
	if cmd != nil && cmd.done {
		cmd = nil // it timed out while its batch was open
	}
	switch {
	case parent != nil && parent.multiline != nil && hasText(m):
		rt.addPart(parent, m)
	case parent != nil && parent.historical:
		rt.deliver(Message{Message: *m, Historical: true, Buffer: parent.buffer}, cmd)
	case cmd == nil:
		if !rt.throttled(nil, m) {
			rt.deliver(Message{Message: *m}, nil)
		}
		return
	default:
		rt.takeReply(cmd, m, last)
		return
	}
	if cmd != nil {
		cmd.echoed = true
		rt.tracker.progress(cmd)
	}
}

// takeReply delivers a live message that answers cmd.
func (rt *router) takeReply(cmd *pendingCommand, m *ircmsg.Message, last bool) {
	ended := []*pendingCommand{cmd}
	if cmd.needsEcho && cmd.label == "" && last {
		ended, last = rt.tracker.attributeRefusal(cmd, m)
	}
	rt.tracker.progress(ended[0])
	if !rt.throttled(cmd, m) {
		cmd.refusal = cmp.Or(cmd.refusal, refusalOf(cmd.command, m))
		cmd.echoed = cmd.echoed || m.Command == cmd.command
		if cmd.echoed && cmd.label != "" && cmd.spec == &chatSpec {
			cmd.expires = sooner(cmd.expires, rt.now.Add(echoGrace))
		}
		if r := cmd.request; r.onReply == nil || !r.onReply(m) {
			rt.deliver(Message{Message: *m}, cmd)
		}
	}
	for _, cmd := range ended {
		if last {
			rt.tracker.complete(cmd, nil)
		}
	}
}
