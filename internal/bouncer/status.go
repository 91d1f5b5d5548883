package bouncer

import (
	"errors"

	"example.com/sluice/engine"
)

// A NetworkStatus is what a user wants to know of a network at a glance.
type NetworkStatus struct {
	User, Name, URL, Nick string
	// State is "connected", "connecting", or "stopped" if the bouncer is not running.
	State string
	// Fault is why the last attempt failed, while not connected.
	Fault    string
	Channels int
	Devices  int
	Queued   int
}

// Networks returns the status of a user's networks, or of everyone's if user is empty.
func (b *Bouncer) Networks(user string) ([]NetworkStatus, error) {
	stored, err := b.store.Networks(user)
	if err != nil {
		return nil, err
	}
	statuses := make([]NetworkStatus, len(stored))
	for i, settings := range stored {
		channels, err := b.store.Channels(settings.ID)
		if err != nil {
			return nil, err
		}
		s := &statuses[i]
		*s = NetworkStatus{
			User: settings.User, Name: settings.Name, URL: settings.URL, Nick: settings.Nick,
			State: "stopped", Channels: len(channels),
		}
		if n := b.network(settings.User, settings.Name); n != nil {
			n.client.Do(func(core *engine.Core) {
				s.State, s.Fault = "connecting", n.fault
				if core.Ready() {
					s.State = "connected"
				}
				s.Nick, s.Devices, s.Queued = core.Nick(), len(n.devices), core.Queued()
			})
		}
	}
	return statuses, nil
}

// CancelQueued drops what waits to be sent to a network, and returns how many commands that was.
func (b *Bouncer) CancelQueued(user, name string) (dropped int, err error) {
	stored, err := b.storedNetwork(user, name)
	if err != nil {
		return 0, err
	}
	n := b.network(user, stored.Name)
	if n == nil {
		return 0, errors.New("nothing is queued, because 'sluice serve' is not running")
	}
	n.client.Do(func(core *engine.Core) { dropped = core.CancelQueued() })
	return dropped, nil
}
