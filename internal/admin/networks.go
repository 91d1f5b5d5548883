package admin

import (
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
func (c AddNetwork) Run(_ context.Context, env Env) error {
	user, change, err := c.prepare(env)
	if err != nil {
		return err
	}
	n := storage.Network{User: user, Name: c.Name}
	change(&n)
	_, err = env.Bouncer.AddNetwork(n, parseChannels(c.Join))
	return env.report(err, "Added the network %s. Log in from your IRC client as %s/%[1]s.%[3]s", strings.ToLower(c.Name), user, c.captureNote(env, user))
}

// prepare returns whose network it is and what applies the settings, if the caller may.
func (c AddNetwork) prepare(env Env) (user string, change func(*storage.Network), err error) {
	if user, err = env.user(c.User); err != nil {
		return "", nil, err
	}
	change, err = c.Values.change(env.Caller)
	return user, change, err
}

func (c AddNetwork) captureNote(env Env, user string) string {
	if c.Values["capture"] != "true" {
		return ""
	}
	return "\nIts traffic is recorded in " + env.Bouncer.CapturePath(user, c.Name)
}

// SetNetwork changes a network's settings and adds channels to it.
type SetNetwork AddNetwork

// Run implements [Command].
func (c SetNetwork) Run(_ context.Context, env Env) error {
	if len(c.Values) == 0 && c.Join == "" {
		return errors.New("nothing to change; see 'network set --help' for the settings")
	}
	user, change, err := AddNetwork(c).prepare(env)
	if err != nil {
		return err
	}
	err = env.Bouncer.UpdateNetwork(user, c.Name, change, parseChannels(c.Join))
	return env.report(err, "Changed the network %s.%s", c.Name, AddNetwork(c).captureNote(env, user))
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

// RemoveNetwork deletes a network with all its data.
type RemoveNetwork struct {
	User, Name string
}

// Run implements [Command].
func (c RemoveNetwork) Run(_ context.Context, env Env) error {
	if c.Name == "" {
		return errors.New("name the network to remove")
	}
	user, err := env.user(c.User)
	if err != nil {
		return err
	}
	return env.report(env.Bouncer.RemoveNetwork(user, c.Name), "Removed the network %s.", c.Name)
}
