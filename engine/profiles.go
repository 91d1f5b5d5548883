package engine

import (
	"errors"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// Profiles is the metadata of a network, as a caller may use it. See
// [metadata.Cache] for the rules.
type Profiles struct {
	core *Core
}

// Profiles returns the network's metadata.
func (c *Core) Profiles() Profiles { return Profiles{c} }

// Dialect returns the dialect that the server speaks.
func (p Profiles) Dialect() metadata.Dialect { return p.core.cache.Dialect() }

// Subscribed reports whether the server keeps us up to date on key.
func (p Profiles) Subscribed(key string) bool { return p.core.cache.Subscribed(key) }

// Waiting returns how many lookups wait to be sent.
func (p Profiles) Waiting() int { return p.core.cache.Waiting() }

// Of returns what is held on a person or channel. It causes no lookup.
func (p Profiles) Of(subject ircstate.Subject) metadata.Profile { return p.core.cache.Profile(subject) }

// Ask returns the profile of a nick or channel, or sets wait if a [LookedUp]
// that names asker will bring it. While offline it gives the saved profile.
func (p Profiles) Ask(asker metadata.Asker, target string) (profile metadata.Profile, wait bool, err error) {
	c := p.core
	if c.phase == ready {
		return c.cache.Ask(c.now, asker, target)
	}
	if c.state.Equal(target, c.Nick()) {
		target = metadata.Own
	}
	profile = c.cache.SavedProfile(target)
	if profile == nil {
		err = ErrNotSent
	}
	return profile, false, err
}

// AskSubscribed is [Profiles.Ask] for a caller that will read only subscribed
// keys, and whom a SYNC can therefore answer.
func (p Profiles) AskSubscribed(asker metadata.Asker, target string) (profile metadata.Profile, wait bool, err error) {
	if p.core.phase != ready {
		return p.Ask(asker, target)
	}
	return p.core.cache.AskSubscribed(p.core.now, asker, target)
}

// Refresh looks target up next, whatever is held. A [LookedUp] that names asker will follow.
func (p Profiles) Refresh(asker metadata.Asker, target string) error {
	if p.core.phase != ready {
		return ErrNotSent
	}
	return p.core.cache.Refresh(asker, target)
}

// Visible reports the nicks that asker has on screen, top row first, in place of its last report.
func (p Profiles) Visible(asker metadata.Asker, nicks []string) {
	p.core.cache.Visible(p.core.now, asker, nicks)
}

// Want says which keys asker shows, so that those outside the subscription are
// looked up even for people whom a SYNC answered. It outlasts a connection.
func (p Profiles) Want(asker metadata.Asker, keys []string) { p.core.cache.Want(asker, keys) }

// Withdraw drops every lookup that only asker wanted, and the keys that it gave to [Profiles.Want].
func (p Profiles) Withdraw(asker metadata.Asker) { p.core.cache.Withdraw(asker) }

// startMetadata subscribes, once for each dialect that the connection speaks.
func (c *Core) startMetadata() {
	dialect := metadata.Best(c.HasCap)
	if dialect == c.cache.Dialect() {
		return
	}
	c.cache.SetDialect(dialect)
	if dialect == metadata.None {
		return
	}
	c.cache.SetSubscription(c.cfg.Subscribe)
	for keys := range wire.Pack(slices.Values(c.cfg.Subscribe), wire.MaxBody/2, 10) {
		c.addSetup(c.subscription(keys))
	}
	c.restoreOwnProfile()
}

func (c *Core) subscription(keys []string) *request {
	r := c.ownRequest(wire.New("METADATA", slices.Concat([]string{"*", "SUB"}, keys)...))
	var granted []string
	r.onReply = func(m *ircmsg.Message) bool {
		if m.Command == wire.RplMetadataSubOK && len(m.Params) > 1 && len(granted) < metadata.MaxKeys {
			granted = append(granted, strings.Fields(strings.Join(m.Params[1:], " "))...)
		}
		return false
	}
	r.onDone = func(error) {
		if _, refused := errors.AsType[*metadata.Error](r.err); refused {
			c.cache.SetSubscription(slices.DeleteFunc(slices.Clone(c.cfg.Subscribe), func(key string) bool {
				return !c.cache.Subscribed(key) || slices.Contains(r.command.Params[2:], key) && !slices.Contains(granted, key)
			}))
		}
	}
	return r
}

// restoreOwnProfile puts our profile back on a server that forgot it with our
// last connection. It reads first: whatever the server holds is newer.
func (c *Core) restoreOwnProfile() {
	saved := c.cache.SavedProfile(metadata.Own)
	if len(saved) == 0 {
		return
	}
	read := c.ownRequest(wire.New("METADATA", "*", "LIST"))
	read.onDone = func(err error) {
		if err != nil || len(c.cache.Profile(c.state.Self())) > 0 {
			return
		}
		for _, entry := range saved {
			set := c.ownRequest(wire.New("METADATA", "*", "SET", entry.Key, entry.Value))
			set.needed = func() bool { return !c.superseded(set) }
			c.addChore(set)
		}
	}
	c.addChore(read)
}

// lookUp sends the lookup at the head of the drip, or the SYNC that takes its turn.
func (c *Core) lookUp() {
	r := c.beginSync(c.cache.SyncDue(c.now))
	if r == nil {
		r = c.beginLookup()
	}
	c.launch(r)
}

// takeDripTurn returns the request for a command that the cache has begun.
func (c *Core) takeDripTurn(command ircmsg.Message) *request {
	r := c.ownRequest(command)
	r.lane = dripLane
	c.pace.nextLookup = c.now.Add(metadata.Interval)
	return r
}

// beginSync returns the SYNC of channel, or nil if that is nil or can have none now.
func (c *Core) beginSync(channel *ircstate.Channel) *request {
	command, ok := c.cache.BeginSync(channel)
	if !ok {
		return nil
	}
	r := c.takeDripTurn(command)
	r.urgent = true // or a server that ignores SYNC would hold up the drip
	r.onReply = c.cache.CollectSync
	r.onDone = func(err error) { c.cache.FinishSync(c.now, err) }
	return r
}

func (c *Core) beginLookup() *request {
	r := c.takeDripTurn(c.cache.Begin())
	r.onReply = c.cache.Collect
	r.onDone = func(err error) {
		if refusal := rateLimit(err); refusal != nil {
			c.pace.nextLookup = c.now.Add(refusal.RetryAfter())
		}
		c.cache.Finish(c.now, err)
	}
	return r
}

func (c *Core) answered(answer metadata.Answer) {
	if c.phase == offline {
		answer.Err = ErrUnconfirmed
	}
	c.emit(LookedUp{answer})
}

// onSyncLater takes a 774: the server has values for us that it will send only when asked.
func (c *Core) onSyncLater(in *incoming) {
	in.hidden = true
	sync := wire.New("METADATA", strings.Clone(in.Params[1]), "SYNC")
	same := func(r *request) bool { return r.own && slices.Equal(r.command.Params, sync.Params) }
	if c.cache.Dialect() != metadata.None && !slices.ContainsFunc(c.pace.chores.requests, same) {
		c.deferRequest(c.ownRequest(sync), metadata.ParseDelay(wire.Param(in.raw(), 2)))
	}
}

func rateLimit(err error) *metadata.Error {
	if refusal, ok := errors.AsType[*metadata.Error](err); ok && refusal.Code == metadata.RateLimited {
		return refusal
	}
	return nil
}
