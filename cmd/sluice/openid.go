package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
)

func (a *app) userUnlink() *cobra.Command {
	var c admin.UnlinkUser
	return action(a, help{
		use: "unlink NAME", short: "Forget which OpenID Connect account is a user's, and log out their browsers",
		long:    "The next account of that name to log in becomes theirs. Use it after a change of provider.",
		example: "sluice user unlink dana",
	}, &c, report.UserUnlinked, &c.Name)
}
