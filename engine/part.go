package engine

import (
	"errors"
	"slices"
	"strings"

	"example.com/sluice/wire"
)

// Forget stops wanting a channel, without telling the server, and reports
// whether it was wanted. A channel that stands in for it is left, and forgetting
// such a one forgets the channel that led to it.
func (c *Core) Forget(name string) bool {
	channel, wanted := c.wanted.resolve(name)
	if wanted {
		c.leaveStandIn(channel.Name, name)
		c.unwant(channel)
		c.joins.abandon(c.state.Fold(channel.Name))
	}
	c.joins.abandon(c.state.Fold(name))
	return wanted
}

// leaveStandIn gives up the channel that stands in for a wanted one. It sends a PART, unless that channel is except.
func (c *Core) leaveStandIn(wanted, except string) {
	standIn := c.wanted.standIn(wanted)
	if standIn == "" || c.state.Equal(standIn, except) {
		return
	}
	c.wanted.unlink(standIn)
	c.emit(Wanted{Channel: Channel{Name: standIn}, Removed: true})
	if c.state.Channel(standIn) != nil {
		c.addSetup(c.ownRequest(wire.New("PART", standIn)))
	}
}

// notePart gives up channels as soon as the user asks, since the server will
// not confirm leaving one that we could not join.
func (c *Core) notePart(r *request) {
	var given []Channel
	for name := range strings.SplitSeq(wire.Param(&r.command, 0), ",") {
		if channel, wanted := c.wanted.resolve(name); wanted {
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

// partIsQueued reports whether a PART of the user's that names a channel waits to be sent.
func (c *Core) partIsQueued(name string) bool {
	return slices.ContainsFunc(c.queue.requests, func(r *request) bool {
		return r.command.Command == "PART" && c.namesAny(&r.command, []string{name})
	})
}

// leaveForward leaves the channel to which the server forwards a join that the user has abandoned.
func (c *Core) leaveForward(j *join, to string) {
	c.joins.remove(j.key)
	if _, wanted := c.wanted.resolve(to); !wanted {
		forward, _ := c.joins.get(c.state.Fold(to), Channel{Name: strings.Clone(to)})
		forward.abandoned = true
		c.joins.sent(forward, j.flight)
		c.addSetup(c.ownRequest(wire.New("PART", forward.Name)))
	}
}

func (c *Core) onPart(in *incoming) {
	if channel, wanted := c.wanted.resolve(in.Params[0]); wanted && in.Own {
		c.unwant(channel)
	}
	c.endJoin(in, in.Own)
}

func (c *Core) onKick(in *incoming) { c.endJoin(in, c.state.IsSelf(in.Params[1])) }

// endJoin keeps a retry from taking us back to a channel that we are out of, by way of a forward.
func (c *Core) endJoin(in *incoming, self bool) {
	if channel, wanted := c.wanted.resolve(in.Params[0]); wanted && self {
		c.joins.remove(c.state.Fold(channel.Name))
	}
}
