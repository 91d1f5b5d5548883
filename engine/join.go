package engine

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/wire"
	"example.com/sluice/ircstate"
)

// Wanted channels that refuse us are tried again, after a wait that doubles between these.
const (
	firstRejoin = time.Minute
	lastRejoin  = 30 * time.Minute
)

// A joinAttempt is a JOIN of one channel that has not yet succeeded.
type joinAttempt struct {
	Channel
	// automatic is set if the engine made the attempt, so that no caller sees its replies.
	automatic bool
	// needsLogin is set once the server has refused it for want of an account.
	needsLogin bool
	refused    bool
}

// Join makes channels wanted, whether or not the server lets us in, and joins
// them now or on the next connection. A refusal is reported by [JoinFailed].
func (c *Core) Join(channels ...Channel) error {
	for _, channel := range channels {
		if err := channel.validate(); err != nil {
			return err
		}
	}
	channels = slices.Clone(channels)
	for i, channel := range channels {
		if old, ok := c.wanted.get(channel.Name); ok && channel.Key == "" {
			channels[i] = old
		}
		c.want(channels[i])
	}
	if c.phase == ready {
		c.rejoin(channels)
	}
	return nil
}

// rejoin queues the fewest JOINs that cover channels, ahead of the user's
// commands, which may be messages to those channels.
func (c *Core) rejoin(channels []Channel) {
	channels = slices.DeleteFunc(channels, func(channel Channel) bool { return c.state.Channel(channel.Name) != nil })
	entries := make([]string, len(channels))
	for i, channel := range channels {
		entries[i] = strings.TrimSuffix(channel.Name+" "+channel.Key, " ")
	}
	width := c.lineLimit() - len("JOIN \r\n")
	for group := range wire.Pack(slices.Values(entries), width, c.state.ISupport().MaxTargets("JOIN")) {
		c.addSetup(c.ownRequest(JoinCommand(channels[:len(group)])))
		channels = channels[len(group):]
	}
}

// Forget stops wanting a channel, without telling the server, and reports whether it was wanted.
func (c *Core) Forget(name string) bool {
	_, wanted := c.wanted.get(name)
	c.unwant(name)
	delete(c.joins, c.state.Fold(name))
	return wanted
}

// JoinCommand returns the JOIN of channels, however long it may be.
func JoinCommand(channels []Channel) ircmsg.Message {
	// Keys pair with channels by position, so the channels that have one go first.
	var keyed, keys, open []string
	for _, channel := range channels {
		if channel.Key == "" {
			open = append(open, channel.Name)
		} else {
			keyed, keys = append(keyed, channel.Name), append(keys, channel.Key)
		}
	}
	join := wire.New("JOIN", strings.Join(append(keyed, open...), ","))
	if len(keys) > 0 {
		join.Params = append(join.Params, strings.Join(keys, ","))
	}
	return join
}

// ParseJoin returns the channels that the parameters of a JOIN command name.
func ParseJoin(params []string) []Channel {
	m := ircmsg.Message{Params: params}
	keys := strings.Split(wire.Param(&m, 1), ",")
	var channels []Channel
	for i, name := range strings.Split(wire.Param(&m, 0), ",") {
		channel := Channel{Name: name}
		if i < len(keys) {
			channel.Key = keys[i]
		}
		if name != "" {
			channels = append(channels, channel)
		}
	}
	return channels
}

// noteJoin remembers the keys of a JOIN that is going out, to keep them if it succeeds.
func (c *Core) noteJoin(m *ircmsg.Message, automatic bool) {
	for _, channel := range ParseJoin(m.Params) {
		if !c.Settled(channel.Name) && len(c.joins) < ircstate.MaxChannels {
			c.joins[c.state.Fold(channel.Name)] = &joinAttempt{Channel: channel, automatic: automatic}
		}
	}
}

// notePart gives up channels as soon as the user asks, since the server will
// not confirm leaving one that we could not join.
func (c *Core) notePart(r *request) {
	var given []Channel
	for name := range strings.SplitSeq(wire.Param(&r.command, 0), ",") {
		if channel, wanted := c.wanted.get(name); wanted {
			given = append(given, channel)
		}
		c.Forget(name)
	}
	r.onDone = func(err error) {
		for _, channel := range given {
			if errors.Is(err, ErrCancelled) {
				c.want(channel)
			}
		}
	}
}

func (c *Core) onJoin(in *incoming) {
	joined := c.state.Channel(in.Params[0])
	if !in.Own || joined == nil {
		return
	}
	channel, _ := c.wanted.get(joined.Name())
	channel.Name = joined.Name()
	key := c.state.Fold(channel.Name)
	if attempt := c.joins[key]; attempt != nil && attempt.Key != "" {
		channel.Key = attempt.Key
	}
	delete(c.joins, key)
	c.want(channel)
}

func (c *Core) onPart(in *incoming) {
	if in.Own {
		c.unwant(in.Params[0])
	}
}

func (c *Core) onJoinError(in *incoming) {
	name := wire.Param(in.raw(), 1)
	if in.Command == "FAIL" {
		name = wire.Param(in.raw(), 2)
	}
	key := c.state.Fold(name)
	attempt := c.joins[key]
	if attempt == nil || attempt.refused || in.Command == irc.ERR_CANNOTSENDTOCHAN {
		return
	}
	attempt.refused, attempt.needsLogin = true, in.Command == wire.ErrNeedRegistered
	// Trying again after a forward would only join the other channel once more.
	if _, wanted := c.wanted.get(name); wanted && in.Command != wire.ErrLinkChannel {
		if c.rejoinAt.IsZero() {
			c.rejoinAt = c.now.Add(doubled(firstRejoin, lastRejoin, c.rejoins))
		}
	} else if !attempt.needsLogin {
		delete(c.joins, key)
	}
	if attempt.automatic {
		in.hidden = true
		c.emit(JoinFailed{Channel: attempt.Name, Reason: in.Text()})
	}
}

func (c *Core) tickJoins() {
	if c.due(c.rejoinAt) {
		c.rejoinAt, c.rejoins = time.Time{}, c.rejoins+1
		c.retryJoins(func(attempt *joinAttempt) bool {
			_, wanted := c.wanted.get(attempt.Name)
			return attempt.refused && wanted
		})
	}
}

func (c *Core) retryJoins(match func(*joinAttempt) bool) {
	var channels []Channel
	for _, key := range slices.Sorted(maps.Keys(c.joins)) {
		if attempt := c.joins[key]; match(attempt) {
			wanted, _ := c.wanted.get(attempt.Name)
			channels = append(channels, Channel{attempt.Name, cmp.Or(wanted.Key, attempt.Key)})
			delete(c.joins, key)
		}
	}
	c.rejoin(channels)
}

func (c *Core) onMode(in *incoming) { c.followKey(in.Params[0], in.Params[1:]) }

func (c *Core) onChannelModes(in *incoming) { c.followKey(in.Params[1], in.Params[2:]) }

// followKey keeps the key of a wanted channel current. Servers show * in its
// place to those who may not see it.
func (c *Core) followKey(name string, modes []string) {
	if _, wanted := c.wanted.get(name); !wanted {
		return
	}
	for _, change := range c.state.ISupport().ParseModes(modes) {
		switch {
		case change.Mode != 'k':
		case !change.Add:
			c.want(Channel{Name: name})
		case change.Arg != "" && change.Arg != "*" && change.Arg != "<key>":
			c.want(Channel{name, change.Arg})
		}
	}
}
