package engine

import (
	"cmp"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/flood"
	"example.com/sluice/internal/quirks"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// A pacer keeps our model of the server's flood protection, and counts each line that we send against it.
type pacer struct {
	*upstream
	encoder *encoder

	floods int // times that a server has dropped us for flooding
	// joinSingly is set once a server has closed the connection while it was listing a group of channels.
	joinSingly bool

	paceState
}

// paceState is a pacer's state for one connection.
type paceState struct {
	model *flood.Model // nil until registration ends
	// registration holds what was sent before the model was known.
	registration []registrationLine
	// backlog is nil unless the server may be ignoring PING. It replaces the
	// window from firstAssumed, when we first assumed that a PING was read.
	backlog      *flood.Backlog
	firstAssumed time.Time
	// unlimited is set if the server has promised never to drop us for sending.
	unlimited bool
	probes    int // PINGs still to send; see [scheduler.probe]
	// unthrottled is set once those have shown that the server's throttle is off.
	unthrottled bool

	// lastTarget is the case-folded target of the last message that the server took, which is not new to it.
	lastTarget string
	// newTargetAt is when a line to a new target stops being at risk of getting no answer.
	newTargetAt time.Time
}

type registrationLine struct {
	flood.Line
	at time.Time
}

func (p *pacer) joinGroupSize() int {
	size := joinGroup
	if p.joinSingly {
		size = 1
	} else if p.unlimited {
		size = p.encoder.lineLimit() / 2
	}
	return min(size, cmp.Or(p.state.ISupport().MaxTargets("JOIN"), size))
}

func (p *pacer) foundUnthrottled() {
	p.unthrottled = true
	p.model.SetThrottle(quirks.Fast())
}

// floodLine describes the first line in which m would be sent.
func (p *pacer) floodLine(m *ircmsg.Message) flood.Line {
	line := flood.Line{Command: m.Command, Bytes: p.encoder.firstSize(m), TagBytes: p.encoder.tagSize(m)}
	switch {
	case wire.IsChat(m.Command):
		line.Target = p.state.Fold(p.targetOf(m))
		line.Privileged = p.privileged(line.Target)
	case m.Command == "JOIN":
		line.Channels = min(len(wire.ParseJoin(m.Params)), p.joinGroupSize())
	}
	return line
}

// spend counts a line that has gone against the server's limits.
func (p *pacer) spend(m *ircmsg.Message, size int) {
	line := p.floodLine(m)
	line.Bytes = bodyLen(m)
	line.TagBytes = max(size-line.Bytes, 0)
	switch {
	case p.model != nil:
		p.model.Sent(p.now, line)
	case len(p.registration) < maxCapabilities:
		p.registration = append(p.registration, registrationLine{line, p.now})
	}
	if p.backlog != nil {
		p.backlog.Sent(p.now, line)
	}
}

// privileged reports whether the server lets our messages to a case-folded target skip its limit.
func (p *pacer) privileged(target string) bool {
	if strings.Contains(p.state.UserModes(), "o") || p.family.OwnsChannel(p.state.Fold(p.Nick()), target) {
		return true
	}
	if channel := p.state.Channel(target); channel != nil {
		member, _ := channel.Member(p.state.Self())
		return member.Prefixes != ""
	}
	return false
}

// countOthers counts someone else's message towards its channel's limit, which we share.
func (p *pacer) countOthers(in *incoming) {
	if in.Own || p.model == nil || !p.model.Sending(p.now) {
		return
	}
	if channel := p.state.Channel(in.Channels[0]); channel != nil {
		if member, _ := channel.Member(p.state.Person(in.Nick())); member.Prefixes == "" {
			p.model.Heard(p.now, p.state.Fold(channel.Name()))
		}
	}
}

// chooseModel picks the flood model for a connection that has just registered.
func (p *pacer) chooseModel() {
	t := p.cfg.Throttle
	guessed := t == Throttle{}
	rules := cmp.Or(quirks.Named(t.name), p.family).Flood
	if t.burst > 0 && p.family == quirks.Unknown {
		rules = flood.Rules{} // the user knows this server, and we do not
	}
	rate := flood.Rate{Burst: t.burst, Every: t.every}
	switch {
	case p.floods > 0:
		// Whatever we believed was wrong. Each further time halves the rate.
		rate = flood.Rate{Burst: 4, Every: max(t.every, time.Second) << min(p.floods, 3)}
	case t.name == noThrottle, guessed && p.state.ISupport().Has("soju.im/SAFERATE"):
		rules, rate, p.unlimited = flood.Rules{}, flood.Rate{Burst: 1}, true
	case guessed && p.family == quirks.Ergo && metadata.Best(p.HasCap) != metadata.None:
		p.probes = quirks.ErgoBurst + 2
	}
	if rate.Burst > 0 {
		rules.Throttle = func() flood.Throttle { return flood.Even(rate) }
	}
	p.model = flood.New(rules)
	if rate.Burst == 0 && rules.CountsRegistration {
		for _, sent := range p.registration {
			p.model.Sent(sent.at, sent.Line)
		}
	}
	p.registration = nil
	if p.mayIgnorePing() && !p.unlimited {
		p.backlog = quirks.SlowestBacklog()
	}
}
