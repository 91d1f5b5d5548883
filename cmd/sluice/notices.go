package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
)

func (a *app) noticesCommand() *cobra.Command {
	var s admin.Scope
	cmd := a.leaf("notices", "List standing faults, and mentions and invites from while you were away", cobra.NoArgs,
		func([]string) admin.Command { return admin.ListNotices{Scope: s} })
	cmd.AddCommand(a.leaf("dismiss ID|all", "Dismiss a notice for good", cobra.ExactArgs(1), func(args []string) admin.Command {
		return admin.DismissNotice{Scope: s, ID: args[0]}
	}))
	return scoped(cmd, &s)
}
