package bouncer

import (
	"cmp"
	"fmt"

	"example.com/sluice/engine"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// wantedChannel returns the name of a channel that we stay in, as it is spelt there.
func (n *network) wantedChannel(name string) (string, error) {
	if name, ok := n.core.FindChannel(name); ok {
		return name, nil
	}
	return "", fmt.Errorf("you are not in %s; see 'channel list'", wire.Word(name))
}

// isForeignChannel reports whether name is a channel that we are not in, and do not mean to be.
func (n *network) isForeignChannel(name string) bool {
	_, unwanted := n.wantedChannel(name)
	return n.core.State().ISupport().IsChannel(name) && unwanted != nil && n.core.State().Channel(name) == nil
}

func (n *network) hideChannel(name, reason string) {
	for _, d := range n.devices {
		d.send(wire.From(cmp.Or(n.core.State().Self().Mask(), d.nick), "PART", name, reason))
	}
}

// part leaves a channel on behalf of no one device.
func (n *network) part(name string) error {
	name, err := n.wantedChannel(name)
	if err != nil {
		return err
	}
	if !n.prefers(name, storage.Detached) {
		n.hideChannel(name, "Leaving")
	}
	if n.core.State().Channel(name) != nil {
		_, err = n.core.Send(wire.New("PART", name))
	}
	n.core.Forget(name)
	return err
}

// A ChannelStatus describes one of the channels that a user stays in.
type ChannelStatus struct {
	Name    string
	Joined  bool
	Members int
	On      storage.Preference
}

// Channels returns the channels of a network.
func (b *Bouncer) Channels(user, name string) (channels []ChannelStatus, err error) {
	err = b.inNetwork(user, name, func(n *network) error {
		for _, wanted := range n.core.Channels() {
			s := ChannelStatus{Name: wanted.Name, On: n.preferences[ircstate.ASCII.Fold(wanted.Name)].On}
			if channel := n.core.State().Channel(wanted.Name); channel != nil {
				s.Joined, s.Members = true, channel.Len()
			}
			channels = append(channels, s)
		}
		return nil
	})
	return channels, err
}

// JoinChannel makes a user stay in a channel, and shows it if it is detached.
func (b *Bouncer) JoinChannel(user, name string, channel engine.Channel) error {
	return b.inNetwork(user, name, func(n *network) error {
		n.reattach(channel.Name)
		return n.core.Join(channel)
	})
}

// PartChannel leaves a channel. Its history stays.
func (b *Bouncer) PartChannel(user, name, channel string) error {
	return b.inNetwork(user, name, func(n *network) error { return n.part(channel) })
}
