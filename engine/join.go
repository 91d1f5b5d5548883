package engine

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/quirks"
	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

const (
	// joinGroup is how many channels are joined at a time. The members of one
	// large channel take about 60 KB, and Solanum queues 400 KB for a client.
	joinGroup = 4
	// joinPatience is how long a channel may still answer after the server has finished with its JOIN.
	joinPatience = 5 * time.Second

	// Wanted channels that refuse us are tried again, after a wait that doubles between these.
	firstRejoin = time.Minute
	lastRejoin  = 30 * time.Minute
)

// Join makes channels wanted, whether or not the server lets us in, and joins
// them now or on the next connection. A refusal is reported by [JoinFailed].
func (c *Core) Join(channels ...Channel) error {
	for _, channel := range channels {
		if err := validateChannel(channel); err != nil {
			return err
		}
	}
	for _, channel := range channels {
		if old, ok := c.wanted.get(channel.Name); ok && channel.Key == "" {
			channel = old
		}
		c.wanted.unlink(channel.Name)
		c.want(channel)
		if c.phase == ready {
			c.queueJoin(channel)
		}
	}
	return nil
}

func (c *Core) queueJoin(channel Channel) {
	if !c.isIn(channel.Name) && len(c.joins.all) < ircstate.MaxChannels {
		c.joins.add(c.state.Fold(channel.Name), channel)
	}
}

// Joining reports whether the JOIN of a wanted channel is queued or unanswered, and if so moves it to the front.
func (c *Core) Joining(name string) bool {
	key := c.state.Fold(name)
	c.joins.promote(key)
	j := c.joins.all[key]
	return j != nil && !j.byCaller && !j.abandoned && (j.state == joinQueued || j.state == joinSent)
}

// startJoins queues the wanted channels, first those that the user has something to say in.
func (c *Core) startJoins() {
	for _, channel := range c.wanted.list() {
		c.queueJoin(channel)
	}
	for _, r := range slices.Backward(c.queue.requests) {
		c.joins.promote(c.state.Fold(c.targetOf(&r.lines[0])))
	}
}

func (c *Core) joinGroupSize() int {
	size := joinGroup
	if c.joinSingly {
		size = 1
	} else if c.pace.unlimited {
		size = c.lineLimit() / 2
	}
	return min(size, cmp.Or(c.state.ISupport().MaxTargets("JOIN"), size))
}

// firstGroup returns the JOIN of as many of channels as may go in one line, and the rest.
func (c *Core) firstGroup(channels []Channel) (_ ircmsg.Message, rest []Channel) {
	n, size := 0, len("JOIN \r\n")
	for ; n < min(len(channels), c.joinGroupSize()); n++ {
		size += len(channels[n].Name) + len(channels[n].Key) + 2
		if n > 0 && size > c.lineLimit() {
			break
		}
	}
	return wire.JoinCommand(channels[:n]), channels[n:]
}

// nextJoin returns the JOIN of the next queued channels, if there are any, and from when it may go.
func (c *Core) nextJoin() (m ircmsg.Message, at time.Time, ok bool) {
	group, at := c.joins.next(c.joinGroupSize())
	if len(group) == 0 {
		return m, at, false
	}
	channels := make([]Channel, len(group))
	for i, j := range group {
		wanted, _ := c.wanted.get(j.Name)
		channels[i] = Channel{Name: j.Name, Key: cmp.Or(wanted.Key, j.Key)}
	}
	m, _ = c.firstGroup(channels)
	return m, at, true
}

// joinHold returns what any JOIN has to wait for.
func (c *Core) joinHold() hold {
	if !c.startup.done || len(c.joins.group) > 0 && !c.pace.unlimited {
		return hold{long: true}
	}
	return hold{until: later(c.now, c.pace.targets.pausedUntil), long: true}
}

// planJoins is like [Core.planQueue] for the queued joins. Those that are under way also count as waiting.
func (c *Core) planJoins(l load) (_ step, waiting bool) {
	if len(c.joins.all) == 0 {
		return noStep, false
	}
	h := c.joinHold()
	if h.until.IsZero() {
		return noStep, c.startup.done && c.joins.giveUpAt.IsZero()
	}
	m, at, ok := c.nextJoin()
	if !ok {
		return noStep, false
	}
	return c.admit(step{lane: joinLane, at: later(at, h.until)}, c.floodLine(&m), l), !at.After(c.now)
}

func (c *Core) sendJoins() {
	m, _, _ := c.nextJoin()
	r := c.ownRequest(m)
	r.lane = joinLane
	c.launch(r)
}

// joinSent notes the channels of a JOIN that is going out, to keep their keys if it succeeds.
func (c *Core) joinSent(f *flight) {
	for _, channel := range wire.ParseJoin(f.line.Params) {
		switch key := c.state.Fold(channel.Name); {
		case c.isIn(channel.Name) && c.Settled(channel.Name):
			if c.joins.isQueued(key) {
				c.joins.remove(key)
			}
		case c.joins.all[key] != nil || validateChannel(channel) == nil && len(c.joins.all) < ircstate.MaxChannels:
			j, _ := c.joins.get(key, channel)
			j.byCaller, j.abandoned = !f.request.own, !f.request.own && c.partIsQueued(channel.Name)
			c.joins.sent(j, f)
		}
	}
}

// joinAnswered takes the end of the server's reply to a JOIN, whose first error was err.
func (c *Core) joinAnswered(f *flight, err error) {
	if c.phase != ready {
		return
	}
	refusal, _ := errors.AsType[*ReplyError](err)
	var notBefore time.Time
	var unanswered []*join
	for _, channel := range wire.ParseJoin(f.line.Params) {
		if j := c.joins.all[c.state.Fold(channel.Name)]; j != nil && j.state == joinSent && j.flight == f {
			unanswered, notBefore = append(unanswered, j), later(notBefore, j.notBefore)
		}
	}
	for _, j := range slices.Backward(unanswered) {
		switch {
		case j.abandoned:
			c.joins.remove(j.key)
		case !notBefore.IsZero(): // after a few such refusals, ircu stops giving them
			c.want(j.Channel)
			c.joins.requeue(j, notBefore)
		case refusal != nil && (refusal.Reply.Command == irc.ERR_TOOMANYCHANNELS || len(unanswered) == len(wire.ParseJoin(f.line.Params))):
			// It has given up on the rest of the line, or refused it as a whole.
			c.joinRefused(j, wire.Last(&refusal.Reply))
		case j.byCaller && f.echoed:
			c.joins.remove(j.key) // it has taken the name to mean another channel
		}
	}
	if !notBefore.IsZero() && !f.request.own {
		c.emit(Deferred{Request: f.request.id, Wait: notBefore.Sub(c.now)})
	}
	if len(c.joins.group) > 0 && !slices.ContainsFunc(c.joins.group, func(j *join) bool { return !j.flight.landed }) {
		c.joins.giveUpAt = c.now.Add(joinPatience)
	}
}

func (c *Core) onJoin(in *incoming) {
	joined := c.state.Channel(in.Params[0])
	if !in.Own || joined == nil {
		return
	}
	name := joined.Name()
	j := c.joins.all[c.state.Fold(name)]
	if j == nil {
		j = c.renamedJoin(name)
	}
	switch {
	case j == nil && c.wanted.linked(name):
		return // it stands in for a channel that forwarded us
	case j == nil:
		j = &join{Channel: Channel{Name: name}}
	case j.abandoned:
		j.state = joinListing
		return
	case j.state == joinSent:
		j.state = joinListing
	default:
		c.joins.remove(j.key)
	}
	asked := name
	if !c.state.Equal(j.Name, name) {
		asked = quirks.RejoinName(j.Name)
	}
	old, _ := c.wanted.get(asked)
	c.leaveStandIn(asked, name)
	c.want(Channel{Name: asked, Key: cmp.Or(j.Key, old.Key)})
	c.wanted.link(asked, name, renamed)
}

// renamedJoin returns the unanswered join that the server calls by another name, if any.
func (c *Core) renamedJoin(name string) *join {
	for _, j := range c.joins.group {
		if j.state != joinRefused && quirks.Renamed(j.Name, name, c.state.ISupport().Int("CHANNELLEN", 200)) && c.state.Channel(j.Name) == nil {
			return j
		}
	}
	return nil
}

// joinListed takes the end of a channel's member list, and returns the name by which the channel is wanted.
func (c *Core) joinListed(name string) (asked string) {
	if j := cmp.Or(c.joins.all[c.state.Fold(name)], c.renamedJoin(name)); j != nil && j.state == joinListing {
		c.joins.remove(j.key)
	}
	if channel, ok := c.wanted.resolve(name); ok && c.isIn(channel.Name) {
		return channel.Name
	}
	return name
}

func (c *Core) onJoinError(in *incoming) {
	name := wire.Param(in.raw(), 1)
	if in.Command == "FAIL" {
		name = wire.Param(in.raw(), 2)
	}
	j := c.joins.all[c.state.Fold(name)]
	lateForward := j != nil && j.state == joinRefused && in.Command == wire.ErrLinkChannel
	if j == nil || j.state != joinSent && !lateForward || in.Command == irc.ERR_CANNOTSENDTOCHAN || in.Command == irc.ERR_NOTONCHANNEL {
		return
	}
	in.hidden = !j.byCaller
	switch to := wire.Param(in.raw(), 2); {
	case in.Command == wire.ErrLinkChannel && c.state.ISupport().IsChannel(to) && j.abandoned:
		c.leaveForward(j, to)
	case j.abandoned:
		c.joins.remove(j.key)
	case in.Command == wire.ErrLinkChannel && c.state.ISupport().IsChannel(to):
		c.joinForwarded(j, to)
	case in.Command == wire.ErrNeedRegistered && j.byCaller:
		c.joins.refuse(j) // it is not wanted, but a login tries it again
	default:
		c.joinRefused(j, in.Text())
	}
}

// joinForwarded keeps the channel that was asked for wanted, and has the other stand in for it.
func (c *Core) joinForwarded(j *join, to string) {
	c.want(j.Channel)
	c.leaveStandIn(j.Name, to)
	c.joins.refuse(j)
	c.scheduleRejoin()
	if _, wanted := c.wanted.get(to); !wanted {
		c.wanted.link(j.Name, to, forwarded)
	}
	if !j.byCaller {
		c.emit(JoinFailed{Channel: j.Name, Reason: "the server forwards you to " + to, Forward: to})
	}
}

func (c *Core) joinRefused(j *join, reason string) {
	if _, wanted := c.wanted.get(j.Name); wanted {
		c.joins.refuse(j)
		c.scheduleRejoin()
	} else {
		c.joins.remove(j.key)
	}
	// A server does not forward us to where we are, and gives the cause of the forward instead.
	if !j.byCaller && c.state.Channel(c.wanted.standIn(j.Name)) == nil {
		c.emit(JoinFailed{Channel: j.Name, Reason: reason})
	}
}

func (c *Core) scheduleRejoin() {
	if q := &c.joins; q.retryAt.IsZero() {
		q.retryAt = c.now.Add(doubled(firstRejoin, lastRejoin, q.retries))
	}
}

func (c *Core) tickJoins() {
	q := &c.joins
	if c.due(q.giveUpAt) {
		for _, j := range slices.Clone(q.group) {
			c.joinUnanswered(j)
		}
	}
	if c.due(q.retryAt) {
		q.retryAt, q.retries = time.Time{}, q.retries+1
		for _, j := range q.refused() {
			if _, wanted := c.wanted.get(j.Name); wanted {
				c.queueJoin(j.Channel)
			}
		}
	}
}

// joinUnanswered tries a channel again later, and reports it if that was the second silence.
func (c *Core) joinUnanswered(j *join) {
	if j.state == joinListing || j.abandoned || c.cfg.Recorded || c.isIn(j.Name) {
		c.joins.remove(j.key)
		return
	}
	c.want(j.Channel)
	c.joins.refuse(j)
	c.scheduleRejoin()
	j.silences++
	if j.silences == 2 || j.byCaller {
		c.emit(JoinFailed{Channel: j.Name, Reason: "the server does not answer"})
	}
}

// retryJoins is for after a login, which may lift any refusal: bans and invitations can name an account.
func (c *Core) retryJoins() {
	for _, j := range c.joins.refused() {
		c.queueJoin(j.Channel)
	}
}

// onInvite joins a wanted channel that has kept us out.
func (c *Core) onInvite(in *incoming) {
	j := c.joins.all[c.state.Fold(in.Params[1])]
	if _, wanted := c.wanted.get(in.Params[1]); wanted && j != nil && c.state.IsSelf(in.Params[0]) {
		c.joins.invite(c.joins.add(j.key, j.Channel))
	}
}
