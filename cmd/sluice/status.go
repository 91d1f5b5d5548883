package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
)

func (a *app) statusCommand() *cobra.Command {
	var c admin.Status
	cmd := a.leaf("status", "Show each network's state, lag, queue and devices", cobra.NoArgs, func([]string) admin.Command { return c })
	cmd.Flags().StringVar(&c.User, "user", "", "show this `USER`'s networks")
	cmd.Flags().BoolVar(&c.JSON, "json", false, "print JSON in place of a table")
	return cmd
}
