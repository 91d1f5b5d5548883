package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
)

func (a *app) channelCommand() *cobra.Command {
	var list admin.ListChannels
	var join admin.JoinChannel
	var part admin.PartChannel
	var detach admin.DetachChannel
	var set admin.SetChannel
	setCommand := action(a, help{
		use: "set CHANNEL", short: "Choose when a channel is detached and reattached by itself",
		long:    "Only the settings that you give change. Your own messages always restart the quiet time.",
		example: "sluice channel set '#linux' --detach-after 2h --detach-on highlight\nsluice channel set '#announce' --detach-after 10m --reattach-on message",
	}, &set, report.ChannelSet, &set.Name)
	flags := setCommand.Flags()
	flags.StringVar(&set.DetachAfter, "detach-after", "", "detach the channel once it has been quiet for this `TIME`, such as 30m or 7d, or never (the default)")
	flags.StringVar(&set.DetachOn, "detach-on", "", "the `EVENT` that restarts the quiet time: message (the default), highlight or none")
	flags.StringVar(&set.ReattachOn, "reattach-on", "", "the `EVENT` that brings the channel back: message, highlight (the default) or none")
	cmd := group(help{
		use: "channel", short: "List, join, part and detach channels",
		long: "Sluice rejoins your channels on every connect, including those that you join from\nan IRC client. Quote channel names in the shell, where # starts a comment.",
	},
		listing(a, help{use: "list", short: "List your channels and whether each is joined", example: "sluice channel list --network libera"}, &list, report.Channels),
		action(a, help{
			use: "join CHANNEL [KEY]", short: "Join a channel, or reattach a detached one", example: "sluice channel join '#go-nuts'",
		}, &join, report.Joining, &join.Name, &join.Key),
		action(a, help{
			use: "part CHANNEL", short: "Leave a channel and keep its history", example: "sluice channel part '#go-nuts'",
		}, &part, report.Parted, &part.Name),
		action(a, help{
			use: "detach CHANNEL", short: "Hide a channel from your clients without leaving it",
			long:    "Sluice keeps logging the channel. It reappears when you join it, or by default when\nsomeone mentions you: see 'channel set'.",
			example: "sluice channel detach '#linux'",
		}, &detach, report.Detached, &detach.Name),
		setCommand)
	return withScope(cmd, &list.Scope, &join.Scope, &part.Scope, &detach.Scope, &set.Scope)
}
