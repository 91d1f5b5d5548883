package engine

import (
	"errors"
	"strings"

	"example.com/sluice/wire"
)

func (jn *joiner) forget(name string) bool {
	channel, wanted := jn.wanted.resolve(name)
	if wanted {
		jn.leaveRedirect(channel.Name, name)
		jn.wanted.unwant(channel)
		jn.queue.abandon(jn.state.Fold(channel.Name))
	}
	jn.queue.abandon(jn.state.Fold(name))
	return wanted
}

// leaveRedirect gives up the redirect of a wanted channel. It sends a PART, unless that channel is except.
func (jn *joiner) leaveRedirect(wanted, except string) {
	redirect := jn.wanted.redirect(wanted)
	if redirect == "" || jn.state.Equal(redirect, except) {
		return
	}
	jn.wanted.unlink(redirect)
	jn.emit(Wanted{Channel: Channel{Name: redirect}, Removed: true})
	if jn.state.Channel(redirect) != nil {
		jn.requests.addSetup(internalRequest(wire.New("PART", redirect)))
	}
}

// notePart gives up channels as soon as the user asks, since the server will
// not confirm leaving one that we could not join.
func (jn *joiner) notePart(r *request) {
	for name := range strings.SplitSeq(wire.Param(&r.command, 0), ",") {
		if channel, wanted := jn.wanted.resolve(name); wanted {
			r.parted = append(r.parted, channel)
		}
		jn.forget(name)
	}
	jn.undoPartIfCancelled(r)
}

func (jn *joiner) undoPartIfCancelled(r *request) {
	r.onDone = func(err error) {
		for _, channel := range r.parted {
			if errors.Is(err, ErrCancelled) {
				jn.wanted.want(channel)
			}
		}
	}
}

// leaveForward leaves the channel to which the server forwards a join that the user has abandoned.
func (jn *joiner) leaveForward(j *join, to string) {
	jn.queue.remove(j.key)
	if _, wanted := jn.wanted.resolve(to); !wanted {
		forward, _ := jn.queue.get(jn.state.Fold(to), Channel{Name: strings.Clone(to)})
		forward.abandoned = true
		jn.queue.sent(forward, j.pending)
		jn.requests.addSetup(internalRequest(wire.New("PART", forward.Name)))
	}
}

func (jn *joiner) onPart(in *incoming) {
	if channel, wanted := jn.wanted.resolve(in.Params[0]); wanted && in.Own {
		jn.wanted.unwant(channel)
	}
	jn.endJoin(in, in.Own)
}

func (jn *joiner) onKick(in *incoming) { jn.endJoin(in, jn.state.IsSelf(in.Params[1])) }

// endJoin keeps a retry from taking us back to a channel that we are out of, by way of a forward.
func (jn *joiner) endJoin(in *incoming, self bool) {
	if channel, wanted := jn.wanted.resolve(in.Params[0]); wanted && self {
		jn.queue.remove(jn.state.Fold(channel.Name))
	}
}
