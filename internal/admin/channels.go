package admin

import (
	"context"
	"strconv"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

// ListChannels prints the channels that a user stays in.
type ListChannels struct {
	Scope
}

// Run implements [Command].
func (c ListChannels) Run(_ context.Context, env Env) error {
	rows := [][]string{{"NETWORK", "CHANNEL", "MEMBERS", "STATE"}}
	err := c.each(env, func(user, network string) error {
		channels, err := env.Bouncer.Channels(user, network)
		for _, channel := range channels {
			state, members := []string{"not joined"}, "-"
			if channel.Joined {
				state[0], members = "joined", strconv.Itoa(channel.Members)
			}
			for _, mark := range []struct {
				on   storage.Preference
				name string
			}{{storage.Detached, "detached"}, {storage.Pinned, "pinned"}, {storage.Muted, "muted"}} {
				if channel.On&mark.on != 0 {
					state = append(state, mark.name)
				}
			}
			rows = append(rows, []string{network, channel.Name, members, strings.Join(state, ", ")})
		}
		return err
	})
	if err != nil {
		return err
	}
	return env.table(rows)
}

// JoinChannel makes a user stay in a channel, and shows it if it is detached.
type JoinChannel struct {
	Scope
	engine.Channel
}

// Run implements [Command].
func (c JoinChannel) Run(_ context.Context, env Env) error {
	return c.in(env, func(user, network string) error {
		return env.report(env.Bouncer.JoinChannel(user, network, c.Channel), "Joining %s.", c.Name)
	})
}

// PartChannel leaves a channel.
type PartChannel struct {
	Scope
	Name string
}

// Run implements [Command].
func (c PartChannel) Run(_ context.Context, env Env) error {
	return c.in(env, func(user, network string) error {
		return env.report(env.Bouncer.PartChannel(user, network, c.Name), "Left %s. Its history stays.", c.Name)
	})
}

// DetachChannel hides a channel from a user's devices.
type DetachChannel PartChannel

// Run implements [Command].
func (c DetachChannel) Run(_ context.Context, env Env) error {
	return c.in(env, func(user, network string) error {
		return env.report(env.Bouncer.DetachChannel(user, network, c.Name), "Detached %s. A mention, or joining it, brings it back.", c.Name)
	})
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
