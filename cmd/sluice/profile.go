package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
	"example.com/sluice/metadata"
)

func (a *app) profileCommand() *cobra.Command {
	c := admin.EditProfile{Edits: map[string]string{}}
	cmd := listing(a, help{
		use: "profile", short: "Show or set your display name and avatar",
		long:    "The network must support IRCv3 metadata.",
		example: "sluice profile --display-name 'Bo Lind' --avatar https://example.org/bo.png\nsluice profile --avatar me.jpg",
	}, &c, report.Profile)
	editFlag := func(key, usage string) {
		cmd.Flags().Func(key, usage, func(value string) error {
			c.Edits[key] = value
			return nil
		})
	}
	editFlag("display-name", "set the `NAME` that clients show instead of your nick; '' removes it")
	editFlag("avatar", "set your picture, by its `URL` or, in the shell, as a file to upload; '' removes it")
	if a.bot == nil { // the bot's caller must not read this machine's files
		cmd.RunE = a.withAvatarFile(&c, cmd.RunE)
	}
	return withScope(cmd, &c.Scope)
}

// withAvatarFile returns run, preceded by an upload if the avatar in c is a file. The file is removed again if run fails.
func (a *app) withAvatarFile(c *admin.EditProfile, run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		path := c.Edits[metadata.Avatar]
		if path == "" || strings.Contains(path, "://") {
			return run(cmd, args)
		}
		added, err := a.upload(cmd, admin.AddUpload{User: c.User, Avatar: true}, path)
		if err != nil {
			return err
		}
		c.Edits[metadata.Avatar] = added.URL
		if err = run(cmd, args); err == nil {
			return nil
		}
		return errors.Join(err, a.withRunner(cmd, func(r *admin.Runner) error {
			_, err := admin.Run(cmd.Context(), r, admin.RemoveUpload{User: c.User, ID: added.ID})
			return err
		}))
	}
}
