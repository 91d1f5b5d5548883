package admin

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

func init() {
	Register(ListChannels{})
	Register(JoinChannel{})
	Register(PartChannel{})
	Register(DetachChannel{})
	Register(SetChannel{})
}

// ListChannels returns the channels that the bouncer keeps a user in.
type ListChannels struct {
	Scope
}

// Channels is the result of [ListChannels].
type Channels struct {
	Channels []Channel `json:"channels"`
}

// A Channel is the state of one of a user's channels. Members is 0 unless it is joined.
type Channel struct {
	Network  string `json:"network"`
	Name     string `json:"name"`
	Joined   bool   `json:"joined"`
	Members  int    `json:"members"`
	Detached bool   `json:"detached"`
	Pinned   bool   `json:"pinned"`
	Muted    bool   `json:"muted"`
	AutoDetach
}

// An AutoDetach is a [storage.AutoDetach] in words.
type AutoDetach struct {
	DetachAfter string `json:"detach_after"`
	DetachOn    string `json:"detach_on"`
	ReattachOn  string `json:"reattach_on"`
}

func describeAutoDetach(a storage.AutoDetach) AutoDetach {
	a = a.WithDefaults()
	return AutoDetach{network.FormatQuietTime(a.After), a.ResetOn.String(), a.ReattachOn.String()}
}

// Run implements [Command].
func (c ListChannels) Run(_ context.Context, env Env) (list Channels, err error) {
	err = c.each(env.orFirstAdmin(), func(user, network string) error {
		channels, err := env.Bouncer.Networks.Named(user, network).Channels()
		for _, s := range channels {
			list.Channels = append(list.Channels, Channel{
				Network: network, Name: s.Name, Joined: s.Joined, Members: s.Members,
				Detached: s.On&storage.Detached != 0, Pinned: s.On&storage.Pinned != 0, Muted: s.On&storage.Muted != 0,
				AutoDetach: describeAutoDetach(s.AutoDetach),
			})
		}
		return err
	})
	return list, err
}

// A ChannelName is the result of a command that changed that channel.
type ChannelName string

// JoinChannel joins a channel now and on every reconnect, and reattaches it if it is detached.
type JoinChannel struct {
	Scope
	Name, Key string
}

// Run implements [Command].
func (c JoinChannel) Run(_ context.Context, env Env) (ChannelName, error) {
	user, network, err := c.one(env)
	if err != nil {
		return "", err
	}
	return ChannelName(c.Name), env.Bouncer.Networks.Named(user, network).JoinChannel(engine.Channel{Name: c.Name, Key: c.Key})
}

// PartChannel leaves a channel.
type PartChannel struct {
	Scope
	Name string
}

// Run implements [Command].
func (c PartChannel) Run(_ context.Context, env Env) (ChannelName, error) {
	user, network, err := c.one(env)
	if err != nil {
		return "", err
	}
	return ChannelName(c.Name), env.Bouncer.Networks.Named(user, network).PartChannel(c.Name)
}

// DetachChannel hides a channel from a user's devices.
type DetachChannel PartChannel

// Run implements [Command].
func (c DetachChannel) Run(_ context.Context, env Env) (ChannelName, error) {
	user, network, err := c.one(env)
	if err != nil {
		return "", err
	}
	return ChannelName(c.Name), env.Bouncer.Networks.Named(user, network).DetachChannel(c.Name)
}

// SetChannel changes when a channel is detached and reattached. An empty setting stays as it is.
// Its result has all the settings as they now are.
type SetChannel struct {
	Scope
	Name string
	AutoDetach
}

// Run implements [Command].
func (c SetChannel) Run(_ context.Context, env Env) (SetChannel, error) {
	if c.AutoDetach == (AutoDetach{}) {
		return c, errors.New("nothing to change; see 'channel set --help' for the settings")
	}
	user, name, scopeErr := c.one(env)
	after, afterErr := network.ParseQuietTime(c.DetachAfter)
	resetOn, resetErr := storage.ParseTrigger(cmp.Or(c.DetachOn, "default"))
	reattachOn, reattachErr := storage.ParseTrigger(cmp.Or(c.ReattachOn, "default"))
	if err := cmp.Or(scopeErr, afterErr, resetErr, reattachErr); err != nil {
		return c, err
	}
	auto, err := env.Bouncer.Networks.Named(user, name).SetAutoDetach(c.Name, func(a *storage.AutoDetach) {
		if c.DetachAfter != "" {
			a.After = after
		}
		if c.DetachOn != "" {
			a.ResetOn = resetOn
		}
		if c.ReattachOn != "" {
			a.ReattachOn = reattachOn
		}
	})
	c.AutoDetach = describeAutoDetach(auto)
	return c, err
}

// parseChannels reads a list such as "#a, #b key".
func parseChannels(list string) []engine.Channel {
	var channels []engine.Channel
	for entry := range strings.SplitSeq(list, ",") {
		if name, key, _ := strings.Cut(strings.TrimSpace(entry), " "); name != "" {
			channels = append(channels, engine.Channel{Name: name, Key: strings.TrimSpace(key)})
		}
	}
	return channels
}
