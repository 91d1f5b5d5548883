package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
)

func (a *app) profileCommand() *cobra.Command {
	c := admin.EditProfile{Edits: map[string]string{}}
	cmd := listing(a, help{
		use: "profile", short: "Show or set your display name and avatar",
		long:    "The network must support IRCv3 metadata.",
		example: "sluice profile --display-name 'Bo Lind' --avatar https://example.org/bo.png",
	}, &c, report.Profile)
	editFlag := func(key, usage string) {
		cmd.Flags().Func(key, usage, func(value string) error {
			c.Edits[key] = value
			return nil
		})
	}
	editFlag("display-name", "set the `NAME` that clients show instead of your nick; '' removes it")
	editFlag("avatar", "set the `URL` of your picture; '' removes it")
	return withScope(cmd, &c.Scope)
}
