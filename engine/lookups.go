package engine

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// A profileSync sends what the metadata cache needs: the subscription, our own profile and the lookups of the drip.
type profileSync struct {
	*upstream
	requests *requestQueues
	cache    *metadata.Cache
	editor   *editor

	nextLookup time.Time
}

// start subscribes, once for each dialect that the connection speaks.
func (ps *profileSync) start() {
	dialect := metadata.Best(ps.HasCap)
	if dialect == ps.cache.Dialect() {
		return
	}
	ps.cache.SetDialect(dialect)
	if dialect == metadata.None {
		return
	}
	ps.cache.SetSubscription(ps.cfg.Subscribe)
	for keys := range wire.Pack(slices.Values(ps.cfg.Subscribe), wire.MaxBody/2, 10) {
		ps.requests.addSetup(ps.subscription(keys))
	}
	ps.restoreOwnProfile()
}

func (ps *profileSync) subscription(keys []string) *request {
	r := internalRequest(wire.New("METADATA", slices.Concat([]string{"*", "SUB"}, keys)...))
	var granted []string
	r.onReply = func(m *ircmsg.Message) bool {
		if m.Command == wire.RplMetadataSubOK && len(m.Params) > 1 && len(granted) < metadata.MaxKeys {
			granted = append(granted, strings.Fields(strings.Join(m.Params[1:], " "))...)
		}
		return false
	}
	r.onDone = func(error) {
		if _, refused := errors.AsType[*metadata.Error](r.err); refused {
			ps.cache.SetSubscription(slices.DeleteFunc(slices.Clone(ps.cfg.Subscribe), func(key string) bool {
				return !ps.cache.Subscribed(key) || slices.Contains(r.command.Params[2:], key) && !slices.Contains(granted, key)
			}))
		}
	}
	return r
}

// restoreOwnProfile puts our profile back on a server that forgot it with our
// last connection. It reads first: whatever the server holds is newer.
func (ps *profileSync) restoreOwnProfile() {
	saved := ps.cache.SavedProfile(metadata.Own)
	if len(saved) == 0 {
		return
	}
	read := internalRequest(wire.New("METADATA", "*", "LIST"))
	read.onDone = func(err error) {
		if err != nil || len(ps.cache.Profile(ps.state.Self())) > 0 {
			return
		}
		for _, entry := range saved {
			set := internalRequest(wire.New("METADATA", "*", "SET", entry.Key, entry.Value))
			set.needed = func() bool { return !ps.editor.superseded(set) }
			ps.editor.retryIfLimited(set)
			ps.requests.addBackground(set)
		}
	}
	ps.requests.addBackground(read)
}

func (ps *profileSync) nextTurn() (at time.Time, waiting bool) {
	return ps.nextLookup, ps.cache.Waiting() > 0
}

func (ps *profileSync) syncDue() bool { return ps.cache.SyncDue(ps.now) != nil }

// takeTurn returns the lookup at the head of the drip, or the SYNC that takes its turn.
func (ps *profileSync) takeTurn() *request {
	if r := ps.beginSync(ps.cache.SyncDue(ps.now)); r != nil {
		return r
	}
	return ps.beginLookup()
}

// takeDripTurn returns the request for a command that the cache has begun.
func (ps *profileSync) takeDripTurn(command ircmsg.Message) *request {
	r := internalRequest(command)
	r.class = dripClass
	ps.nextLookup = ps.now.Add(metadata.Interval)
	return r
}

// beginSync returns the SYNC of channel, or nil if that is nil or can have none now.
func (ps *profileSync) beginSync(channel *ircstate.Channel) *request {
	command, ok := ps.cache.BeginSync(channel)
	if !ok {
		return nil
	}
	r := ps.takeDripTurn(command)
	r.urgent = true // or a server that ignores SYNC would hold up the drip
	r.onReply = ps.cache.CollectSync
	r.onDone = func(err error) { ps.cache.FinishSync(ps.now, err) }
	return r
}

func (ps *profileSync) beginLookup() *request {
	r := ps.takeDripTurn(ps.cache.Begin())
	r.onReply = ps.cache.Collect
	r.onDone = func(err error) {
		if refusal := rateLimit(err); refusal != nil {
			ps.nextLookup = ps.now.Add(refusal.RetryAfter())
		}
		ps.cache.Finish(ps.now, err)
	}
	return r
}

func (ps *profileSync) answered(answer metadata.Answer) {
	if ps.phase == offline {
		answer.Err = ErrUnconfirmed
	}
	ps.emit(LookedUp{answer})
}

// onSyncLater takes a 774: the server has values for us that it will send only when asked.
func (ps *profileSync) onSyncLater(in *incoming) {
	in.hidden = true
	sync := wire.New("METADATA", strings.Clone(in.Params[1]), "SYNC")
	same := func(r *request) bool { return r.internal && slices.Equal(r.command.Params, sync.Params) }
	if ps.cache.Dialect() != metadata.None && !slices.ContainsFunc(ps.requests.background.requests, same) {
		ps.requests.deferRequest(internalRequest(sync), metadata.ParseDelay(wire.Param(in.raw(), 2)))
	}
}

func rateLimit(err error) *metadata.Error {
	if refusal, ok := errors.AsType[*metadata.Error](err); ok && refusal.Code == metadata.RateLimited {
		return refusal
	}
	return nil
}
