package admin

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"example.com/sluice/storage"
)

// AddNetwork adds a network to a user, or to the only user if User is empty.
type AddNetwork struct {
	User, Name string
	Values     Values
	// Join lists channels, each with an optional key: "#a, #b key".
	Join string
}

// Run implements [Command].
func (c AddNetwork) Run(ctx context.Context, env Env) error {
	user, err := c.owner(env)
	if err != nil {
		return err
	}
	n := storage.Network{User: user, Name: c.Name}
	if err := c.Values.checkBind(ctx, n); err != nil {
		return err
	}
	c.Values.apply(env.Caller, &n)
	_, err = env.Bouncer.AddNetwork(n, parseChannels(c.Join))
	return env.report(err, "Added the network %s. Log in from your IRC client as %s/%[1]s.%[3]s", strings.ToLower(c.Name), user, c.captureNote(env, user))
}

// owner returns whose network it is, if the caller may give it these settings.
func (c AddNetwork) owner(env Env) (string, error) {
	user, err := env.user(c.User)
	return user, cmp.Or(err, c.Values.permit(env.Caller))
}

func (c AddNetwork) captureNote(env Env, user string) string {
	if c.Values.Get("capture") != "true" {
		return ""
	}
	return "\nIts traffic is recorded in " + env.Bouncer.CapturePath(user, c.Name)
}

// SetNetwork changes a network's settings and adds channels to it.
type SetNetwork AddNetwork

// Run implements [Command].
func (c SetNetwork) Run(ctx context.Context, env Env) error {
	if len(c.Values) == 0 && c.Join == "" {
		return errors.New("nothing to change; see 'network set --help' for the settings")
	}
	user, err := AddNetwork(c).owner(env)
	if err != nil {
		return err
	}
	old, err := env.Bouncer.Settings(user, c.Name)
	if err != nil {
		return err
	}
	if err := c.Values.checkBind(ctx, old); err != nil {
		return err
	}
	var note string
	err = env.Bouncer.UpdateNetwork(user, c.Name, func(n *storage.Network) { note = c.Values.apply(env.Caller, n) }, parseChannels(c.Join))
	return env.report(err, "%s%s", strings.TrimSpace("Changed the network "+c.Name+". "+note), AddNetwork(c).captureNote(env, user))
}

// ListNetworks prints the networks of a user, or of everyone if User is empty.
type ListNetworks struct {
	User string
}

// Run implements [Command].
func (c ListNetworks) Run(_ context.Context, env Env) error {
	networks, err := env.networks(c.User)
	if err != nil {
		return err
	}
	rows := [][]string{{"USER", "NETWORK", "URL", "NICK", "CHANNELS", "QUEUED", "STATE"}}
	for _, n := range networks {
		rows = append(rows, []string{n.User, n.Network, n.URL, n.Nick, strconv.Itoa(n.Channels), strconv.Itoa(n.Queued), stateOf(n)})
	}
	return env.table(rows)
}

// A NamedNetwork is one network of a user, or of the only user if User is empty.
type NamedNetwork struct {
	User, Name string
}

// settings returns those of the network, if the caller may act for its owner.
func (c NamedNetwork) settings(env Env) (storage.Network, error) {
	if c.Name == "" {
		return storage.Network{}, errors.New("name the network; see 'network list'")
	}
	user, err := env.user(c.User)
	if err != nil {
		return storage.Network{}, err
	}
	return env.Bouncer.Settings(user, c.Name)
}

// RemoveNetwork deletes a network with all its data.
type RemoveNetwork NamedNetwork

// Run implements [Command].
func (c RemoveNetwork) Run(_ context.Context, env Env) error {
	n, err := NamedNetwork(c).settings(env)
	if err != nil {
		return err
	}
	return env.report(env.Bouncer.RemoveNetwork(n.User, n.Name), "Removed the network %s.", n.Name)
}

// RenameNetwork gives a network another name. It keeps its history.
type RenameNetwork struct {
	NamedNetwork
	To string
}

// Run implements [Command].
func (c RenameNetwork) Run(_ context.Context, env Env) error {
	n, err := c.settings(env)
	if err != nil {
		return err
	}
	err = env.Bouncer.UpdateNetwork(n.User, n.Name, func(n *storage.Network) { n.Name = c.To }, nil)
	return env.report(err, "Renamed the network %s to %s. Log in from your IRC client as %s/%[2]s.", n.Name, strings.ToLower(c.To), n.User)
}

// ReconnectNetwork makes a new connection at once, and enables the network if it was disabled.
type ReconnectNetwork NamedNetwork

// Run implements [Command].
func (c ReconnectNetwork) Run(_ context.Context, env Env) error {
	n, err := NamedNetwork(c).settings(env)
	if err != nil {
		return err
	}
	err = env.Bouncer.Reconnect(n.User, n.Name)
	if !env.Bouncer.Serving() {
		return env.report(err, "The network %s connects when 'sluice serve' starts.", n.Name)
	}
	return env.report(err, "Connecting to %s; 'status' shows how that goes.", n.Name)
}

// DisconnectNetwork disables a network. Its devices stay attached.
type DisconnectNetwork NamedNetwork

// Run implements [Command].
func (c DisconnectNetwork) Run(_ context.Context, env Env) error {
	n, err := NamedNetwork(c).settings(env)
	if err != nil {
		return err
	}
	err = env.Bouncer.UpdateNetwork(n.User, n.Name, func(n *storage.Network) { n.Disabled = true }, nil)
	return env.report(err, "The network %s stays disconnected until 'network reconnect %[1]s'.", n.Name)
}
