package engine

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/delay"
	"example.com/sluice/internal/quirks"
	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

const (
	// joinGroup is how many channels are joined at a time. The members of one
	// large channel take about 60 KB, and Solanum queues 400 KB for a client.
	joinGroup = 4
	// lateJoinTimeout is how long a channel may still answer after the server has finished with its JOIN.
	lateJoinTimeout = 5 * time.Second

	// Wanted channels that refuse us are tried again, after a wait that doubles between these.
	firstRejoin = time.Minute
	lastRejoin  = 30 * time.Minute
)

// A joiner gets us into the wanted channels, a few at a time, and tries again those that keep us out.
type joiner struct {
	*upstream
	requests *requestQueues
	pacer    *pacer
	encoder  *encoder
	wanted   *wantedSet

	queue joinQueue
	// allowed is set once the login and the on-connect lines are over.
	allowed bool
}

func (jn *joiner) reset() { jn.queue, jn.allowed = joinQueue{all: map[string]*join{}}, false }

func (jn *joiner) exists() bool { return len(jn.queue.all) > 0 }

func (jn *joiner) busy() bool {
	return jn.allowed && len(jn.queue.all) > 0 && jn.queue.giveUpAt.IsZero()
}

func (jn *joiner) isQueued(key string) bool { return jn.queue.isQueued(key) }

func (jn *joiner) postpone(key string, until time.Time) bool { return jn.queue.postpone(key, until) }

// disconnected has the next connection join channels singly, if their member lists may have ended this one.
func (jn *joiner) disconnected(cause error) {
	if len(jn.queue.group) > 1 && jn.queue.giveUpAt.IsZero() && !jn.pacer.unlimited && closedByServer(cause) {
		jn.pacer.joinSingly = true
	}
}

func (jn *joiner) join(channels ...Channel) error {
	for _, channel := range channels {
		if err := validateChannel(channel); err != nil {
			return err
		}
	}
	for _, channel := range channels {
		if old, ok := jn.wanted.get(channel.Name); ok && channel.Key == "" {
			channel = old
		}
		jn.wanted.unlink(channel.Name)
		jn.wanted.want(channel)
		if jn.phase == ready {
			jn.enqueue(channel)
		}
	}
	return nil
}

func (jn *joiner) enqueue(channel Channel) {
	if !jn.wanted.isIn(channel.Name) && len(jn.queue.all) < ircstate.MaxChannels {
		jn.queue.add(jn.state.Fold(channel.Name), channel)
	}
}

func (jn *joiner) joining(name string) bool {
	key := jn.state.Fold(name)
	jn.queue.promote(key)
	j := jn.queue.all[key]
	return j != nil && !j.byCaller && !j.abandoned && (j.state == joinQueued || j.state == joinSent)
}

// start queues the wanted channels, first those that the user has something to say in.
func (jn *joiner) start() {
	for _, channel := range jn.wanted.list() {
		jn.enqueue(channel)
	}
	for _, r := range slices.Backward(jn.requests.user.requests) {
		jn.queue.promote(jn.state.Fold(jn.targetOf(&r.lines[0])))
	}
}

// next returns the JOIN of the next queued channels, if there are any, and from when it may go.
func (jn *joiner) next() (m ircmsg.Message, at time.Time, ok bool) {
	group, at := jn.queue.next(jn.pacer.joinGroupSize())
	if len(group) == 0 {
		return m, at, false
	}
	channels := make([]Channel, len(group))
	for i, j := range group {
		wanted, _ := jn.wanted.get(j.Name)
		channels[i] = Channel{Name: j.Name, Key: cmp.Or(wanted.Key, j.Key)}
	}
	m, _ = jn.encoder.firstGroup(channels, jn.pacer.joinGroupSize())
	return m, at, true
}

// hold returns what any JOIN has to wait for.
func (jn *joiner) hold() hold {
	if !jn.allowed || len(jn.queue.group) > 0 && !jn.pacer.unlimited {
		return hold{long: true}
	}
	return hold{until: delay.Later(jn.now, jn.pacer.newTargetAt), long: true}
}

// sent notes the channels of a JOIN that is going out, to keep their keys if it succeeds.
func (jn *joiner) sent(cmd *pendingCommand) {
	for _, channel := range wire.ParseJoin(cmd.line.Params) {
		switch key := jn.state.Fold(channel.Name); {
		case jn.wanted.isIn(channel.Name) && jn.wanted.staying(channel.Name):
			if jn.queue.isQueued(key) {
				jn.queue.remove(key)
			}
		case jn.queue.all[key] != nil || validateChannel(channel) == nil && len(jn.queue.all) < ircstate.MaxChannels:
			j, _ := jn.queue.get(key, channel)
			j.byCaller, j.abandoned = !cmd.request.internal, !cmd.request.internal && jn.requests.partIsQueued(channel.Name)
			jn.queue.sent(j, cmd)
		}
	}
}

// answered takes the end of the server's reply to a JOIN, whose first error was err.
func (jn *joiner) answered(cmd *pendingCommand, err error) {
	if jn.phase != ready {
		return
	}
	refusal, _ := errors.AsType[*ReplyError](err)
	var notBefore time.Time
	var unanswered []*join
	for _, channel := range wire.ParseJoin(cmd.line.Params) {
		if j := jn.queue.all[jn.state.Fold(channel.Name)]; j != nil && j.state == joinSent && j.pending == cmd {
			unanswered, notBefore = append(unanswered, j), delay.Later(notBefore, j.notBefore)
		}
	}
	for _, j := range slices.Backward(unanswered) {
		switch {
		case j.abandoned:
			jn.queue.remove(j.key)
		case !notBefore.IsZero(): // after a few such refusals, ircu stops giving them
			jn.wanted.want(j.Channel)
			jn.queue.requeue(j, notBefore)
		case refusal != nil && (refusal.Reply.Command == irc.ERR_TOOMANYCHANNELS || len(unanswered) == len(wire.ParseJoin(cmd.line.Params))):
			// It has given up on the rest of the line, or refused it as a whole.
			jn.refused(j, wire.Last(&refusal.Reply))
		case j.byCaller && cmd.echoed:
			jn.queue.remove(j.key) // it has taken the name to mean another channel
		}
	}
	if !notBefore.IsZero() && !cmd.request.internal {
		jn.emit(Deferred{Request: cmd.request.id, Wait: notBefore.Sub(jn.now)})
	}
	if len(jn.queue.group) > 0 && !slices.ContainsFunc(jn.queue.group, func(j *join) bool { return !j.pending.done }) {
		jn.queue.giveUpAt = jn.now.Add(lateJoinTimeout)
	}
}

func (jn *joiner) onJoin(in *incoming) {
	joined := jn.state.Channel(in.Params[0])
	if !in.Own || joined == nil {
		return
	}
	name := joined.Name()
	j := jn.queue.all[jn.state.Fold(name)]
	if j == nil {
		j = jn.renamedJoin(name)
	}
	switch {
	case j == nil && jn.wanted.linked(name):
		return // a wanted channel has forwarded us here
	case j == nil:
		j = &join{Channel: Channel{Name: name}}
	case j.abandoned:
		j.state = joinListing
		return
	case j.state == joinSent:
		j.state = joinListing
	default:
		jn.queue.remove(j.key)
	}
	asked := name
	if !jn.state.Equal(j.Name, name) {
		asked = quirks.RejoinName(j.Name)
	}
	old, _ := jn.wanted.get(asked)
	jn.leaveRedirect(asked, name)
	jn.wanted.want(Channel{Name: asked, Key: cmp.Or(j.Key, old.Key)})
	jn.wanted.link(asked, name, renamed)
}

// renamedJoin returns the unanswered join that the server calls by another name, if any.
func (jn *joiner) renamedJoin(name string) *join {
	for _, j := range jn.queue.group {
		if j.state != joinRefused && quirks.Renamed(j.Name, name, jn.state.ISupport().Int("CHANNELLEN", 200)) && jn.state.Channel(j.Name) == nil {
			return j
		}
	}
	return nil
}

// listed takes the end of a channel's member list, and returns the name by which the channel is wanted.
func (jn *joiner) listed(name string) (asked string) {
	if j := cmp.Or(jn.queue.all[jn.state.Fold(name)], jn.renamedJoin(name)); j != nil && j.state == joinListing {
		jn.queue.remove(j.key)
	}
	if channel, ok := jn.wanted.resolve(name); ok && jn.wanted.isIn(channel.Name) {
		return channel.Name
	}
	return name
}

func (jn *joiner) onError(in *incoming) {
	name := wire.Param(in.raw(), 1)
	if in.Command == "FAIL" {
		name = wire.Param(in.raw(), 2)
	}
	j := jn.queue.all[jn.state.Fold(name)]
	lateForward := j != nil && j.state == joinRefused && in.Command == wire.ErrLinkChannel
	if j == nil || j.state != joinSent && !lateForward || in.Command == irc.ERR_CANNOTSENDTOCHAN || in.Command == irc.ERR_NOTONCHANNEL {
		return
	}
	in.hidden = !j.byCaller
	switch to := wire.Param(in.raw(), 2); {
	case in.Command == wire.ErrLinkChannel && jn.state.ISupport().IsChannel(to) && j.abandoned:
		jn.leaveForward(j, to)
	case j.abandoned:
		jn.queue.remove(j.key)
	case in.Command == wire.ErrLinkChannel && jn.state.ISupport().IsChannel(to):
		jn.forwarded(j, to)
	case in.Command == wire.ErrNeedRegistered && j.byCaller:
		jn.queue.refuse(j) // it is not wanted, but a login tries it again
	default:
		jn.refused(j, in.Text())
	}
}

// forwarded keeps the channel that was asked for wanted, and notes the other as its redirect.
func (jn *joiner) forwarded(j *join, to string) {
	jn.wanted.want(j.Channel)
	jn.leaveRedirect(j.Name, to)
	jn.queue.refuse(j)
	jn.scheduleRejoin()
	if _, wanted := jn.wanted.get(to); !wanted {
		jn.wanted.link(j.Name, to, forwarded)
	}
	if !j.byCaller {
		jn.emit(JoinFailed{Channel: j.Name, Reason: "the server forwards you to " + to, Forward: to})
	}
}

func (jn *joiner) refused(j *join, reason string) {
	if _, wanted := jn.wanted.get(j.Name); wanted {
		jn.queue.refuse(j)
		jn.scheduleRejoin()
	} else {
		jn.queue.remove(j.key)
	}
	// A server does not forward us to where we are, and gives the cause of the forward instead.
	if !j.byCaller && jn.state.Channel(jn.wanted.redirect(j.Name)) == nil {
		jn.emit(JoinFailed{Channel: j.Name, Reason: reason})
	}
}

func (jn *joiner) scheduleRejoin() {
	if q := &jn.queue; q.retryAt.IsZero() {
		q.retryAt = jn.now.Add(doubled(firstRejoin, lastRejoin, q.retries))
	}
}

func (jn *joiner) tick() {
	q := &jn.queue
	if jn.due(q.giveUpAt) {
		for _, j := range slices.Clone(q.group) {
			jn.unanswered(j)
		}
	}
	if jn.due(q.retryAt) {
		q.retryAt, q.retries = time.Time{}, q.retries+1
		for _, j := range q.refused() {
			if _, wanted := jn.wanted.get(j.Name); wanted {
				jn.enqueue(j.Channel)
			}
		}
	}
}

// unanswered tries a channel again later, and reports it if that was the second silence.
func (jn *joiner) unanswered(j *join) {
	if j.state == joinListing || j.abandoned || jn.wanted.isIn(j.Name) {
		jn.queue.remove(j.key)
		return
	}
	jn.wanted.want(j.Channel)
	jn.queue.refuse(j)
	jn.scheduleRejoin()
	j.silences++
	if j.silences == 2 || j.byCaller {
		jn.emit(JoinFailed{Channel: j.Name, Reason: "the server does not answer"})
	}
}

// retryRefused is for after a login, which may lift any refusal: bans and invitations can name an account.
func (jn *joiner) retryRefused() {
	for _, j := range jn.queue.refused() {
		jn.enqueue(j.Channel)
	}
}

// onInvite joins a wanted channel that has kept us out.
func (jn *joiner) onInvite(in *incoming) {
	j := jn.queue.all[jn.state.Fold(in.Params[1])]
	if _, wanted := jn.wanted.get(in.Params[1]); wanted && j != nil && jn.state.IsSelf(in.Params[0]) {
		jn.queue.invite(jn.queue.add(j.key, j.Channel))
	}
}
