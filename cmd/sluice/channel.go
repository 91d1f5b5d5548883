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
			long:    "Sluice keeps logging the channel. It reappears when someone mentions you or you join it.",
			example: "sluice channel detach '#linux'",
		}, &detach, report.Detached, &detach.Name))
	return withScope(cmd, &list.Scope, &join.Scope, &part.Scope, &detach.Scope)
}
