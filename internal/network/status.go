package network

import (
	"cmp"
	"os"
)

// A Status is what a user wants to know of a network at a glance.
type Status struct {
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
	// Via is the id of the process, from before an upgrade, that the connection passes through, if any.
	Via int `json:"via"`
}

// Status describes the network.
func (n Locked) Status() Status {
	settings := &n.Settings
	core, progress := n.Core, n.Network.client.Progress()
	s := Status{
		User: n.Network.User, Network: n.Network.Name, URL: progress.URL, URLs: settings.URLs(), Waiting: progress.Waiting,
		Nick: core.Nick(), State: n.ConnectionState(), Error: n.health.fault,
		LagMillis: core.Lag().Milliseconds(), Queued: n.Queue.Len(n), Lookups: core.Profiles().Waiting(),
		Channels: len(core.Wanted()), Notices: len(n.Notices.Active()), Devices: []string{}, Connections: n.health.connections,
	}
	if conn := n.Network.conn.Load(); conn != nil && core.Ready() && conn.via != os.Getpid() {
		s.Via = conn.via
	}
	if n.halted != nil {
		s.URL = settings.URL
	}
	if settings.Disabled {
		s.State = "disabled"
	} else if n.Network.ctx == nil {
		s.State = "stopped"
	}
	for _, d := range n.Receivers.Statuses() {
		s.Devices = append(s.Devices, cmp.Or(d.Name, "(unnamed)"))
	}
	return s
}

// ConnectionState returns connected, connecting or disconnected.
func (n Locked) ConnectionState() string {
	switch {
	case n.Core.Ready():
		return "connected"
	case n.health.fault != "" || n.Settings.Disabled || n.Network.ctx == nil:
		return "disconnected"
	default:
		return "connecting"
	}
}

// Fault returns why the last attempt to connect failed, while the network is not connected.
func (n Locked) Fault() string { return n.health.fault }
