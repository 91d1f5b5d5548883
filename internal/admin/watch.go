package admin

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

func init() {
	Register(Watch{})
	Register(Acknowledge{})
}

// watchTimeout ends a wait in which nothing has come, so that a new network is noticed, and so is a caller who has gone.
const watchTimeout = 2 * time.Second

// Positions says how far each network's history has been read.
type Positions map[storage.NetworkID]storage.Seq

// Watch returns what has arrived on a user's networks after some positions. If nothing has, it waits a while.
type Watch struct {
	Scope
	// Buffer, if set, keeps only that buffer, and Mentions only highlights and private messages.
	Buffer   string
	Mentions bool
	// As names a device. After starts at its saved positions, which its first call ever sets to the present.
	As    string
	After Positions
	// Ongoing is set after a watcher's first call. A network that After lacks has then started since, and is read from its start.
	Ongoing bool
}

// Watched is the result of [Watch].
type Watched struct {
	Events []Event
	// Through is where to go on from. It is past any records that the filters have left out.
	Through Positions
}

// An Event is an entry of history as it arrives.
type Event struct {
	Entry
	NetworkID storage.NetworkID
	Seq       storage.Seq
	// Own is set if the user sent it, and Mention if it is a highlight or a private message.
	// Backfilled is set if it was said while the bouncer was not connected.
	Own, Mention, Backfilled bool
}

// watched returns the networks that a device, which may have no name, watches, and their user.
func (s Scope) watched(env Env, device string) (user string, networks []*network.Network, err error) {
	if device != "" {
		err = accounts.CheckName("device", device)
	}
	if err == nil {
		user, err = env.orFirstAdmin().User(s.User)
	}
	if err != nil {
		return "", nil, err
	}
	if env.Bouncer.Accounts.IsDisabled(user) {
		return "", nil, accounts.ErrDisabled
	}
	if s.Network != "" {
		nw, err := Scope{user, s.Network}.running(env)
		return user, []*network.Network{nw}, err
	}
	return user, env.Bouncer.Networks.Running(user), nil
}

// Run implements [Command].
func (c Watch) Run(ctx context.Context, env Env) (result Watched, err error) {
	user, networks, err := c.watched(env, c.As)
	if err != nil {
		return result, err
	}
	if c.As != "" && !c.Ongoing {
		if err := c.beginDevice(env, user); err != nil {
			return result, err
		}
	}
	wake := make(chan struct{}, 1)
	result.Through = Positions{}
	for _, nw := range networks {
		defer nw.Follow(wake)()
		var known bool
		if result.Through[nw.ID], known = c.After[nw.ID]; !known {
			result.Through[nw.ID] = c.start(nw)
		}
	}
	env.Bouncer.Accounts.Devices.See(user, accounts.Attachment{Device: c.As, Address: "local"})
	for timeout := time.After(watchTimeout); ; {
		for _, nw := range networks {
			if err := c.readOn(nw, &result); err != nil {
				return result, err
			}
		}
		if !maps.Equal(result.Through, c.After) {
			return result, nil
		}
		select {
		case <-wake:
		case <-timeout:
			return result, nil
		case <-ctx.Done():
			return result, nil
		case <-env.Bouncer.Leaving().Done():
			return result, nil
		}
	}
}

// beginDevice gives a device that has never watched a position in each of the user's networks, even those that
// it does not watch now. So a network in which it later has none has been added since.
func (c Watch) beginDevice(env Env, user string) error {
	if begun, err := env.Bouncer.Accounts.Devices.IsWatcher(user, c.As); begun || err != nil {
		return err
	}
	for _, nw := range env.Bouncer.Networks.Running(user) {
		if c.saved(nw) == 0 {
			head, _ := nw.History.Head()
			nw.SavePosition(c.As, head)
		}
	}
	return env.Bouncer.Accounts.Devices.MarkWatcher(user, c.As)
}

// saved returns the device's position, which is zero if it has none.
func (c Watch) saved(nw *network.Network) storage.Seq {
	var position storage.Position
	nw.Do(func(n network.Locked) { position, _ = n.Positions.Get(c.As) })
	return position.Seq
}

// start returns where a network is first read from.
func (c Watch) start(nw *network.Network) storage.Seq {
	switch {
	case c.As != "":
		return c.saved(nw)
	case c.Ongoing:
		return nw.LoadedAt
	default:
		head, _ := nw.History.Head()
		return head
	}
}

func (c Watch) readOn(nw *network.Network, result *Watched) (err error) {
	var arrivals []network.Arrival
	arrivals, result.Through[nw.ID], err = nw.ReadOn(result.Through[nw.ID], c.Buffer)
	for _, a := range slices.DeleteFunc(arrivals, func(a network.Arrival) bool { return a.Ignored }) {
		if mention := a.Highlight || a.Private; mention || !c.Mentions {
			result.Events = append(result.Events, Event{newEntry(nw.Name, a.Buffer, &a.Record), nw.ID, a.Seq, a.Own, mention, a.Backfilled})
		}
	}
	return err
}

// Acknowledge saves the positions of a device that watches.
type Acknowledge struct {
	Scope
	As      string
	Through Positions
}

// Run implements [Command].
func (c Acknowledge) Run(_ context.Context, env Env) (_ struct{}, err error) {
	_, networks, err := c.watched(env, c.As)
	if err != nil {
		return struct{}{}, err
	}
	for _, nw := range networks {
		if seq, read := c.Through[nw.ID]; read {
			nw.SavePosition(c.As, seq)
		}
	}
	return struct{}{}, nil
}
