package admin

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"example.com/sluice/storage"
)

func init() {
	Register(AddNetwork{})
	Register(SetNetwork{})
	Register(RemoveNetwork{})
	Register(RenameNetwork{})
	Register(ReconnectNetwork{})
	Register(DisconnectNetwork{})
}

// A NetworkName identifies one network of a user. In a command, an empty User is resolved by [Env.User].
type NetworkName struct {
	User, Name string
}

// load returns the network's stored settings, if the caller may act for its owner.
func (c NetworkName) load(env Env) (storage.Network, error) {
	if c.Name == "" {
		return storage.Network{}, errors.New("name the network; see 'network list'")
	}
	user, err := env.User(c.User)
	if err != nil {
		return storage.Network{}, err
	}
	return env.Bouncer.Networks.Settings(user, c.Name)
}

// NetworkSaved is the result of [AddNetwork] and [SetNetwork].
type NetworkSaved struct {
	NetworkName
	// RemovedLogin is the old way of logging in, if the new settings replaced it.
	RemovedLogin Login
	// CapturePath is the file that records the network's traffic, if the command turned that on.
	CapturePath string
}

// AddNetwork adds a network to a user.
type AddNetwork struct {
	NetworkName
	Values Values
	// Join lists channels, each with an optional key: "#a, #b key".
	Join string
}

// Run implements [Command].
func (c AddNetwork) Run(ctx context.Context, env Env) (NetworkSaved, error) {
	saved, err := c.authorize(env)
	if err != nil {
		return saved, err
	}
	n := storage.Network{User: saved.User, Name: c.Name}
	if err := c.Values.checkBind(ctx, n); err != nil {
		return saved, err
	}
	c.Values.apply(env.Caller, &n)
	_, err = env.Bouncer.Networks.Add(n, parseChannels(c.Join))
	return saved, err
}

// authorize checks that the caller may give the network these settings, and starts the result.
func (c AddNetwork) authorize(env Env) (NetworkSaved, error) {
	user, err := env.User(c.User)
	saved := NetworkSaved{NetworkName: NetworkName{user, strings.ToLower(c.Name)}}
	if c.Values.Get("capture") == "true" {
		saved.CapturePath = env.Bouncer.Networks.CapturePath(user, c.Name)
	}
	return saved, cmp.Or(err, c.Values.checkRights(env.Caller))
}

// SetNetwork changes a network's settings and adds channels to it.
type SetNetwork AddNetwork

// Run implements [Command].
func (c SetNetwork) Run(ctx context.Context, env Env) (NetworkSaved, error) {
	if len(c.Values) == 0 && c.Join == "" {
		return NetworkSaved{}, errors.New("nothing to change; see 'network set --help' for the settings")
	}
	saved, err := AddNetwork(c).authorize(env)
	if err != nil {
		return saved, err
	}
	old, err := env.Bouncer.Networks.Settings(saved.User, c.Name)
	if err != nil {
		return saved, err
	}
	if err := c.Values.checkBind(ctx, old); err != nil {
		return saved, err
	}
	err = env.Bouncer.Networks.Update(saved.User, c.Name, func(n *storage.Network) { saved.RemovedLogin = c.Values.apply(env.Caller, n) }, parseChannels(c.Join))
	return saved, err
}

// RemoveNetwork deletes a network with all its data.
type RemoveNetwork struct {
	NetworkName
}

// Run implements [Command].
func (c RemoveNetwork) Run(_ context.Context, env Env) (NetworkName, error) {
	n, err := c.load(env)
	if err != nil {
		return NetworkName{}, err
	}
	return NetworkName{n.User, n.Name}, env.Bouncer.Networks.Remove(n.User, n.Name)
}

// RenameNetwork gives a network another name and keeps its history. Its result is the change that was made.
type RenameNetwork struct {
	NetworkName
	To string
}

// Run implements [Command].
func (c RenameNetwork) Run(_ context.Context, env Env) (RenameNetwork, error) {
	n, err := c.load(env)
	if err != nil {
		return c, err
	}
	err = env.Bouncer.Networks.Update(n.User, n.Name, func(n *storage.Network) { n.Name = c.To }, nil)
	return RenameNetwork{NetworkName{n.User, n.Name}, strings.ToLower(c.To)}, err
}

// ReconnectNetwork makes a new connection at once, and enables the network if it was disabled.
type ReconnectNetwork struct {
	NetworkName
}

// Reconnecting is the result of [ReconnectNetwork].
type Reconnecting struct {
	NetworkName
	// Serving is false if nothing will connect until the bouncer starts.
	Serving bool
}

// Run implements [Command].
func (c ReconnectNetwork) Run(_ context.Context, env Env) (Reconnecting, error) {
	n, err := c.load(env)
	if err != nil {
		return Reconnecting{}, err
	}
	return Reconnecting{NetworkName{n.User, n.Name}, env.Bouncer.Serving()}, env.Bouncer.Networks.Reconnect(n.User, n.Name)
}

// DisconnectNetwork disables a network. Its devices stay attached.
type DisconnectNetwork struct {
	NetworkName
}

// Run implements [Command].
func (c DisconnectNetwork) Run(_ context.Context, env Env) (NetworkName, error) {
	n, err := c.load(env)
	if err != nil {
		return NetworkName{}, err
	}
	return NetworkName{n.User, n.Name}, env.Bouncer.Networks.Update(n.User, n.Name, func(n *storage.Network) { n.Disabled = true }, nil)
}
