package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
)

func (a *app) statusCommand() *cobra.Command {
	var c admin.ListNetworks
	cmd := listing(a, help{
		use: "status", short: "Show each network's connection state, lag and attached clients",
		long:    "DEVICES names the IRC clients that are attached. QUEUE and NOTICES count what\n'sluice queue' and 'sluice notices' show.",
		example: "sluice status",
	}, &c, report.Status)
	cmd.Flags().StringVar(&c.User, "user", "", "show only this `USER`'s networks")
	return cmd
}
