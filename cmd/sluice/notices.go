package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
)

func (a *app) noticesCommand() *cobra.Command {
	var list admin.ListNotices
	var dismiss admin.DismissNotice
	cmd := listing(a, help{
		use: "notices", short: "List current problems, and the mentions and invites that you missed",
		long:    "A problem, such as a ban or a failed login, is listed until it ends or you dismiss it.",
		example: "sluice notices",
	}, &list, report.Notices)
	cmd.AddCommand(action(a, help{
		use: "dismiss ID|all", short: "Dismiss a notice by its ID, or all notices", example: "sluice notices dismiss all",
	}, &dismiss, report.Dismissed, &dismiss.ID))
	return withScope(cmd, &list.Scope, &dismiss.Scope)
}
