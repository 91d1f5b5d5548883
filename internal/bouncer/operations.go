package bouncer

import (
	"errors"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

// inNetwork runs f with the lock of a user's named network, or of their only one
// if name is empty, whether or not it is running. What f stores is flushed.
func (b *Bouncer) inNetwork(user, name string, f func(network.Locked) error) error {
	defer b.users.lock(user)()
	defer b.store.Flush()
	settings, err := b.Settings(user, name)
	if err != nil {
		return err
	}
	nw, err := b.runningOrLoaded(settings)
	if err == nil {
		nw.Do(func(n network.Locked) { err = f(n) })
	}
	return err
}

// Networks returns the status of a user's networks, or of everyone's if user is empty.
func (b *Bouncer) Networks(user string) ([]network.Status, error) {
	stored, err := b.store.Networks(user)
	statuses := make([]network.Status, 0, len(stored))
	for _, settings := range stored {
		switch nw, err := b.runningOrLoaded(settings); {
		case errors.Is(err, storage.ErrNotFound): // it was removed meanwhile
		case err != nil:
			statuses = append(statuses, network.Status{
				User: settings.User, Network: settings.Name, URL: settings.URL, URLs: settings.URLs(), Nick: settings.Nick,
				State: "stopped", Error: err.Error(), Devices: []string{},
			})
		default:
			nw.Do(func(n network.Locked) { statuses = append(statuses, n.Status()) })
			if b.networks.find(nw.User, nw.Name) != nw && b.IsDisabled(nw.User) {
				status := &statuses[len(statuses)-1]
				status.State, status.Error = "stopped", "its user is disabled"
			}
		}
	}
	return statuses, err
}

// HasNetworks reports whether any user has a network.
func (b *Bouncer) HasNetworks() (bool, error) {
	stored, err := b.store.Networks("")
	return len(stored) > 0, err
}

// Notices returns the standing notices of a network.
func (b *Bouncer) Notices(user, name string) (notices []storage.Notice, err error) {
	err = b.inNetwork(user, name, func(n network.Locked) error {
		notices = n.Notices()
		return nil
	})
	return notices, err
}

// Dismiss dismisses the standing notice of that id, or all if id is "all", and returns how many that was.
func (b *Bouncer) Dismiss(user, name, id string) (count int, err error) {
	err = b.inNetwork(user, name, func(n network.Locked) error {
		count = n.Dismiss(id)
		return nil
	})
	return count, err
}

// Queue returns the messages that wait for a network to connect, and how many commands wait in all.
func (b *Bouncer) Queue(user, name string) (waiting []storage.Outgoing, total int, err error) {
	err = b.inNetwork(user, name, func(n network.Locked) error {
		waiting, total = n.Outgoing(), n.Queued()
		return nil
	})
	return waiting, total, err
}

// ClearQueue drops all that waits to be sent to a network, and returns how many commands that was.
func (b *Bouncer) ClearQueue(user, name string) (dropped int, err error) {
	err = b.inNetwork(user, name, func(n network.Locked) error {
		dropped = n.ClearQueue()
		return nil
	})
	return dropped, err
}

// EditProfile sets keys of the user's own profile, now or when the network next
// connects. An empty value deletes its key. It returns the profile as it will then be.
func (b *Bouncer) EditProfile(user, name string, edits map[string]string) (profile map[string]string, err error) {
	err = b.inNetwork(user, name, func(n network.Locked) (err error) {
		profile, err = n.EditProfile(edits)
		return err
	})
	return profile, err
}

// Channels returns the channels of a network.
func (b *Bouncer) Channels(user, name string) (channels []network.ChannelStatus, err error) {
	err = b.inNetwork(user, name, func(n network.Locked) error {
		channels = n.Channels()
		return nil
	})
	return channels, err
}

// JoinChannel makes a user stay in a channel, and shows it if it is detached.
func (b *Bouncer) JoinChannel(user, name string, channel engine.Channel) error {
	return b.inNetwork(user, name, func(n network.Locked) error {
		n.Reattach(channel.Name)
		return n.Core.Join(channel)
	})
}

// PartChannel leaves a channel. Its history stays.
func (b *Bouncer) PartChannel(user, name, channel string) error {
	return b.inNetwork(user, name, func(n network.Locked) error { return n.Part(channel) })
}

// DetachChannel hides a channel from the user's devices until it is joined again or they are mentioned in it.
func (b *Bouncer) DetachChannel(user, name, channel string) error {
	return b.inNetwork(user, name, func(n network.Locked) error { return n.DetachChannel(channel) })
}

// SetAutoDetach lets change alter when one of a user's channels is detached and reattached, and returns the result.
func (b *Bouncer) SetAutoDetach(user, name, channel string, change func(*storage.AutoDetach)) (auto storage.AutoDetach, err error) {
	err = b.inNetwork(user, name, func(n network.Locked) (err error) {
		auto, err = n.SetAutoDetach(channel, change)
		return err
	})
	return auto, err
}
