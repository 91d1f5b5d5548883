package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
)

func (a *app) queueCommand() *cobra.Command {
	var list admin.ListQueue
	var drop admin.ClearQueue
	cmd := listing(a, help{
		use: "queue", short: "Show the messages that are waiting to be sent",
		long:    "Messages wait while the network is disconnected, or when sending them at once\nwould exceed the server's flood limit.",
		example: "sluice queue --network libera",
	}, &list, report.Queue)
	cmd.AddCommand(action(a, help{
		use: "clear", short: "Drop the waiting messages, such as the rest of a long paste", example: "sluice queue clear",
	}, &drop, report.QueueCleared))
	return withScope(cmd, &list.Scope, &drop.Scope)
}
