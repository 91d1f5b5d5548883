package admin

import (
	"cmp"
	"context"
	"errors"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/storage"
)

func init() {
	Register(ListDevices{})
	Register(AddDevice{})
	Register(RemoveDevice{})
}

// ListDevices returns the devices of a user that are connected, have been, or have a password.
type ListDevices struct {
	User string
}

// Devices is the result of [ListDevices].
type Devices struct {
	Devices []Device `json:"devices"`
}

// A Device is one of a user's clients. Those that gave no name share the empty one.
type Device struct {
	Name        string `json:"name"`
	HasPassword bool   `json:"has_password"`
	// LastSeen is zero if it has never connected. Address is where it did so from.
	LastSeen    time.Time          `json:"last_seen,omitzero"`
	Address     string             `json:"address"`
	Connections []DeviceConnection `json:"connections"`
}

// A DeviceConnection is one that is open now. Network is empty for one to the bouncer itself.
type DeviceConnection struct {
	Network string    `json:"network"`
	Address string    `json:"address"`
	Since   time.Time `json:"since"`
}

// Run implements [Command].
func (c ListDevices) Run(_ context.Context, env Env) (list Devices, err error) {
	user, err := env.orFirstAdmin().User(c.User)
	if err != nil {
		return list, err
	}
	devices, err := env.Bouncer.Accounts.Devices.List(user)
	for _, d := range devices {
		device := Device{Name: d.Name, HasPassword: d.HasPassword, LastSeen: d.LastSeen, Address: d.Address}
		for _, a := range d.Connections {
			device.Connections = append(device.Connections, DeviceConnection{a.Network, a.Address, a.Since})
		}
		list.Devices = append(list.Devices, device)
	}
	return list, err
}

// AddDevice makes a password for one device.
type AddDevice struct {
	User, Name string
}

// NewDevice is the result of [AddDevice], and the only place where its password is ever shown.
type NewDevice struct {
	User     string
	Name     string
	Password string
	// Networks names the user's networks. Addresses holds the URLs at which the bouncer takes clients, if it is running.
	Networks  []string
	Addresses []string
}

// Run implements [Command].
func (c AddDevice) Run(_ context.Context, env Env) (d NewDevice, err error) {
	if d.User, err = env.credentialsOf(c.User); err != nil {
		return d, err
	}
	networks, err := env.Bouncer.Networks.Statuses(d.User)
	if err != nil {
		return d, err
	}
	for _, n := range networks {
		d.Networks = append(d.Networks, n.Network)
	}
	if clients := env.Bouncer.Public.Clients; clients != nil {
		for _, address := range clients() {
			d.Addresses = append(d.Addresses, address.String())
		}
	}
	d.Name, d.Password, err = env.Bouncer.Accounts.Devices.Add(d.User, c.Name)
	return d, err
}

// RemoveDevice revokes a device's password, ends its connections and subscriptions, and forgets it.
type RemoveDevice struct {
	User, Name string
}

// RemovedDevice is the result of [RemoveDevice].
type RemovedDevice struct {
	Name        string
	HadPassword bool
}

// Run implements [Command].
func (c RemoveDevice) Run(_ context.Context, env Env) (removed RemovedDevice, err error) {
	user, err := env.credentialsOf(c.User)
	if err != nil {
		return removed, err
	}
	removed.Name = c.Name
	removed.HadPassword, err = env.Bouncer.Accounts.Devices.Remove(user, c.Name)
	subscribed, pushErr := env.Bouncer.Push.RemoveDevice(user, accounts.ParseIdentity("@"+c.Name).Device)
	if subscribed && errors.Is(err, storage.ErrNotFound) { // a kill can lose the note that it was seen
		err = nil
	}
	return removed, cmp.Or(err, pushErr)
}
