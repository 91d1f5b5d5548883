package bouncer

import (
	"cmp"

	"example.com/sluice/storage"
)

// A NetworkStatus is what a user wants to know of a network at a glance.
type NetworkStatus struct {
	User    string `json:"user"`
	Network string `json:"network"`
	// URL is the server in use, or else the first; URLs lists them all.
	URL  string   `json:"url"`
	URLs []string `json:"urls"`
	Nick string   `json:"nick"`
	// State is connected, connecting, disconnected, disabled, or stopped if the bouncer is not running.
	State string `json:"state"`
	// Waiting is set while the next dial waits for its turn among those to the same host.
	Waiting bool `json:"waiting"`
	// Error is why the last attempt failed, while not connected.
	Error     string   `json:"error"`
	LagMillis int64    `json:"lag_ms"`
	Queued    int      `json:"queued"`
	Lookups   int      `json:"lookups"`
	Channels  int      `json:"channels"`
	Notices   int      `json:"notices"`
	Devices   []string `json:"devices"`
	// Connections counts those that have been made since the bouncer started.
	Connections int `json:"connections"`
}

// Networks returns the status of a user's networks, or of everyone's if user is empty.
func (b *Bouncer) Networks(user string) ([]NetworkStatus, error) {
	b.admin.Lock()
	defer b.admin.Unlock()
	stored, err := b.store.Networks(user)
	statuses := make([]NetworkStatus, len(stored))
	for i, settings := range stored {
		err = cmp.Or(err, b.within(settings, func(n *network) error {
			statuses[i] = n.status(settings)
			return nil
		}))
	}
	return statuses, err
}

func (n *network) status(settings storage.Network) NetworkStatus {
	core, progress := n.core, n.client.Progress()
	s := NetworkStatus{
		User: n.user, Network: n.name, URL: progress.URL, URLs: settings.URLs(), Waiting: progress.Waiting,
		Nick: core.Nick(), State: n.state(), Error: n.fault,
		LagMillis: core.Lag().Milliseconds(), Queued: n.queued(), Lookups: core.Profiles().Waiting(),
		Channels: len(core.Wanted()), Notices: len(n.standing()), Devices: []string{}, Connections: n.connections,
	}
	if settings.Disabled {
		s.State = "disabled"
	} else if n.ctx == nil {
		s.State = "stopped"
	}
	for _, d := range n.devices {
		s.Devices = append(s.Devices, cmp.Or(d.name, "(unnamed)"))
	}
	return s
}

// HasNetworks reports whether any user has a network.
func (b *Bouncer) HasNetworks() (bool, error) {
	stored, err := b.store.Networks("")
	return len(stored) > 0, err
}

// FailedLogins counts the wrong passwords since the bouncer started.
func (b *Bouncer) FailedLogins() int64 { return b.gate.failures.Load() }
