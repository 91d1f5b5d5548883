package admin

import (
	"context"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

func init() {
	Register(ListChannels{})
	Register(JoinChannel{})
	Register(PartChannel{})
	Register(DetachChannel{})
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
}

// Run implements [Command].
func (c ListChannels) Run(_ context.Context, env Env) (list Channels, err error) {
	err = c.each(env.orFirstAdmin(), func(user, network string) error {
		channels, err := env.Bouncer.Channels(user, network)
		for _, s := range channels {
			list.Channels = append(list.Channels, Channel{
				Network: network, Name: s.Name, Joined: s.Joined, Members: s.Members,
				Detached: s.On&storage.Detached != 0, Pinned: s.On&storage.Pinned != 0, Muted: s.On&storage.Muted != 0,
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
	return ChannelName(c.Name), env.Bouncer.JoinChannel(user, network, engine.Channel{Name: c.Name, Key: c.Key})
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
	return ChannelName(c.Name), env.Bouncer.PartChannel(user, network, c.Name)
}

// DetachChannel hides a channel from a user's devices.
type DetachChannel PartChannel

// Run implements [Command].
func (c DetachChannel) Run(_ context.Context, env Env) (ChannelName, error) {
	user, network, err := c.one(env)
	if err != nil {
		return "", err
	}
	return ChannelName(c.Name), env.Bouncer.DetachChannel(user, network, c.Name)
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
