package bouncer

import (
	"example.com/sluice/engine"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

// A Handle names one of a user's networks. Its methods work whether or not that network is running.
type Handle struct {
	supervisor *supervisor
	user, name string
}

// Do runs f with the network's lock held. What f stores is flushed.
func (h Handle) Do(f func(network.Locked) error) error {
	s := h.supervisor
	defer s.users.lock(h.user)()
	defer s.store.Flush()
	settings, err := settingsOf(s.store, h.user, h.name)
	if err != nil {
		return err
	}
	nw, err := s.runningOrLoaded(settings)
	if err == nil {
		nw.Do(func(n network.Locked) { err = f(n) })
	}
	return err
}

// Notices returns the standing notices of the network.
func (h Handle) Notices() (notices []storage.Notice, err error) {
	err = h.Do(func(n network.Locked) error {
		notices = n.Notices.Active()
		return nil
	})
	return notices, err
}

// Dismiss dismisses the standing notice of that id, or all if id is "all", and returns how many that was.
func (h Handle) Dismiss(id string) (count int, err error) {
	err = h.Do(func(n network.Locked) error {
		count = n.Notices.Dismiss(n, id)
		return nil
	})
	return count, err
}

// Queue returns the messages that wait for the network to connect, and how many commands wait in all.
func (h Handle) Queue() (waiting []storage.Outgoing, total int, err error) {
	err = h.Do(func(n network.Locked) error {
		waiting, total = n.Queue.Waiting(n), n.Queue.Len(n)
		return nil
	})
	return waiting, total, err
}

// ClearQueue drops all that waits to be sent to the network, and returns how many commands that was.
func (h Handle) ClearQueue() (dropped int, err error) {
	err = h.Do(func(n network.Locked) error {
		dropped = n.Queue.Clear(n)
		return nil
	})
	return dropped, err
}

// EditProfile sets keys of the user's own profile, now or when the network next
// connects. An empty value deletes its key. It returns the profile as it will then be.
func (h Handle) EditProfile(edits map[string]string) (profile map[string]string, err error) {
	err = h.Do(func(n network.Locked) (err error) {
		profile, err = n.Queue.EditProfile(n, edits)
		return err
	})
	return profile, err
}

// Channels returns the channels of the network.
func (h Handle) Channels() (channels []network.ChannelStatus, err error) {
	err = h.Do(func(n network.Locked) error {
		channels = n.Channels.Statuses(n)
		return nil
	})
	return channels, err
}

// JoinChannel makes the user stay in a channel, and shows it if it is detached.
func (h Handle) JoinChannel(channel engine.Channel) error {
	return h.Do(func(n network.Locked) error {
		n.Channels.Reattach(n, channel.Name)
		return n.Core.Join(channel)
	})
}

// PartChannel leaves a channel. Its history stays.
func (h Handle) PartChannel(channel string) error {
	return h.Do(func(n network.Locked) error { return n.Channels.Part(n, channel) })
}

// DetachChannel hides a channel from the user's devices until it is joined again or they are mentioned in it.
func (h Handle) DetachChannel(channel string) error {
	return h.Do(func(n network.Locked) error { return n.Channels.Detach(n, channel) })
}

// SetAutoDetach lets change alter when a channel is detached and reattached, and returns the result.
func (h Handle) SetAutoDetach(channel string, change func(*storage.AutoDetach)) (auto storage.AutoDetach, err error) {
	err = h.Do(func(n network.Locked) (err error) {
		auto, err = n.Channels.SetAutoDetach(n, channel, change)
		return err
	})
	return auto, err
}
