package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/engine"
	"example.com/sluice/internal/admin"
)

func (a *app) channelCommand() *cobra.Command {
	var s admin.Scope
	return scoped(group("channel", "Manage the channels that you stay in",
		a.leaf("list", "List the channels", cobra.NoArgs, func([]string) admin.Command { return admin.ListChannels{Scope: s} }),
		a.leaf("join CHANNEL [KEY]", "Join a channel, or show a detached one again", cobra.RangeArgs(1, 2), func(args []string) admin.Command {
			return admin.JoinChannel{Scope: s, Channel: engine.Channel{Name: args[0], Key: optional(args, 1)}}
		}),
		a.leaf("part CHANNEL", "Leave a channel and keep its history", cobra.ExactArgs(1), func(args []string) admin.Command {
			return admin.PartChannel{Scope: s, Name: args[0]}
		}),
		a.leaf("detach CHANNEL", "Stay in a channel, hidden until you are mentioned", cobra.ExactArgs(1), func(args []string) admin.Command {
			return admin.DetachChannel{Scope: s, Name: args[0]}
		})), &s)
}
