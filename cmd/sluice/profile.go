package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
)

func (a *app) profileCommand() *cobra.Command {
	c := admin.Profile{Edits: map[string]string{}}
	cmd := a.leaf("profile", "Show or set your display name and avatar", cobra.NoArgs, func([]string) admin.Command { return c })
	for key, usage := range map[string]string{"display-name": "set your display `NAME`; '' for none", "avatar": "set the `URL` of your avatar; '' for none"} {
		cmd.Flags().Func(key, usage, func(value string) error {
			c.Edits[key] = value
			return nil
		})
	}
	return scoped(cmd, &c.Scope)
}
