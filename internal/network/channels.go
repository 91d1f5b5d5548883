package network

import (
	"fmt"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// reattachContext is how many of a detached channel's messages are played when it returns.
const reattachContext = 100

// Channels follows the user's channels as they are left, detached and reattached.
type Channels struct {
	// reattaching holds the detached channels whose latest messages are being read.
	reattaching map[*storage.Buffer]bool
	removals    removals
	quiet       quietTimers
}

func (c *Channels) wanted(n Locked, e engine.Wanted) {
	nw := n.Network
	c.removals.wanted(n, e)
	if !e.Removed {
		nw.Tables.QueueChannel(e.Channel)
		return
	}
	nw.Tables.QueueChannelRemoval(e.Name)
	n.Notices.clear(n, notices.Join, e.Name, "")
	c.quiet.stop(n, e.Name)
	n.Preferences.Set(e.Name, storage.Detached, false)
	n.backfill.CloseGap(e.Name)
	n.Positions.notePart(e.Name, n.Receivers.Statuses())
}

// wantedChannel returns the name of a channel that the user stays in, spelt as the devices were told it.
func wantedChannel(n Locked, name string) (string, error) {
	if name, ok := n.Core.FindChannel(name); ok {
		if channel := n.Core.State().Channel(name); channel != nil {
			name = channel.Name()
		}
		return name, nil
	}
	return "", fmt.Errorf("you are not in %s; see 'channel list'", wire.Word(name))
}

// Part leaves a channel and tells the receivers itself, without waiting for the server's PART.
func (c *Channels) Part(n Locked, name string) error {
	name, err := wantedChannel(n, name)
	if err != nil {
		return err
	}
	if !n.Preferences.Has(name, storage.Detached) {
		n.Notify(ChannelHidden{name, "Leaving"})
	}
	if n.Core.State().Channel(name) != nil {
		_, err = n.Core.Send(wire.New("PART", name))
	}
	n.Core.Forget(name)
	return err
}

// Detach hides a channel from the receivers. We stay in it and keep its history.
func (c *Channels) Detach(n Locked, name string) error { return detach(n, name, "Detached") }

func detach(n Locked, name, reason string) error {
	name, err := wantedChannel(n, name)
	if err == nil && n.Preferences.Set(name, storage.Detached, true) {
		n.Channels.quiet.stop(n, name)
		cause := "/join"
		switch n.Preferences.of(name).AutoDetach.WithDefaults().ReattachOn {
		case storage.OnMessage:
			cause = "a message or /join"
		case storage.OnHighlight:
			cause = "a mention or /join"
		default:
		}
		n.Notify(ChannelHidden{name, reason + "; " + cause + " brings it back"})
		n.Positions.notePart(name, n.Receivers.Statuses())
	}
	return err
}

// IsDetached reports whether a buffer is that of a detached channel. Until a server has given its
// case mapping, a buffer of no wanted channel may be a detached one in the server's spelling.
func (c *Channels) IsDetached(n Locked, buffer string) bool {
	if _, wanted := n.Core.FindChannel(buffer); wanted || n.Preferences.mapping != nil {
		return n.Preferences.Has(buffer, storage.Detached)
	}
	for _, p := range n.Preferences.byName {
		if p.On&storage.Detached != 0 && ircstate.PRECIS.Equal(p.Name, buffer) {
			return true
		}
	}
	return false
}

// Reattach shows a detached channel again, with its latest messages. It stays
// detached while those are read, so that none arrives out of order.
func (c *Channels) Reattach(n Locked, name string) {
	nw := n.Network
	switch b := nw.History.Buffer(name); {
	case !n.Preferences.Has(name, storage.Detached):
	case b == nil || len(n.Receivers.list) == 0:
		showChannel(n, name, nil)
	case !c.reattaching[b]:
		if c.reattaching == nil {
			c.reattaching = map[*storage.Buffer]bool{}
		}
		c.reattaching[b] = true
		since := n.Preferences.of(name).DetachedAt
		nw.reads.Add(func() { nw.readMissed(name, b, since) })
	}
}

// readMissed reads what was said in a detached channel and then shows it. It reads again if more arrives meanwhile.
func (nw *Network) readMissed(name string, b *storage.Buffer, since storage.Seq) {
	const tries = 5
	for try, done := 1, false; !done; try++ {
		last := b.Last()
		records, err := b.Read(storage.Query{Arrived: storage.Span{After: since, Through: last}, Kinds: storage.Messages, Newest: true, Limit: reattachContext})
		if err != nil {
			nw.Log.Error("cannot read history", "err", err)
		}
		nw.Do(func(n Locked) {
			done = b.Last() == last || try == tries
			if done {
				delete(n.Channels.reattaching, b)
				showChannel(n, name, records)
			}
		})
	}
}

func showChannel(n Locked, name string, missed []storage.Record) {
	if channel := n.Core.State().Channel(name); channel != nil {
		name = channel.Name()
	}
	if n.Preferences.Set(name, storage.Detached, false) {
		n.Notify(ChannelShown{name, missed})
		n.Channels.quiet.start(n, name)
	}
}

// A ChannelStatus describes one of the channels that a user stays in.
type ChannelStatus struct {
	Name       string
	Joined     bool
	Members    int
	On         storage.Preference
	AutoDetach storage.AutoDetach
}

// Statuses describes the channels that the user stays in.
func (c *Channels) Statuses(n Locked) (channels []ChannelStatus) {
	for _, wanted := range n.Core.Channels() {
		p := n.Preferences.of(wanted.Name)
		s := ChannelStatus{Name: wanted.Name, On: p.On, AutoDetach: p.AutoDetach}
		if channel := n.Core.State().Channel(wanted.Name); channel != nil {
			s.Joined, s.Members = true, channel.Len()
		}
		channels = append(channels, s)
	}
	return channels
}
