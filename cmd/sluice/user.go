package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
)

func (a *app) userCommand() *cobra.Command {
	return group("user", "Manage who may log in", a.userAdd(), a.userPasswd(),
		&cobra.Command{
			Use: "list", Short: "List the users", Args: arguments(cobra.NoArgs),
			RunE: func(cmd *cobra.Command, _ []string) error { return a.execute(cmd, admin.ListUsers{}) },
		},
		&cobra.Command{
			Use: "remove NAME", Short: "Remove a user and all their data", Args: arguments(cobra.ExactArgs(1)),
			RunE: func(cmd *cobra.Command, args []string) error { return a.execute(cmd, admin.RemoveUser{Name: args[0]}) },
		})
}

func (a *app) userAdd() *cobra.Command {
	var c admin.AddUser
	password := secret{name: "password", usage: "the password", confirm: true}
	cmd := &cobra.Command{
		Use: "add NAME", Short: "Add a user", Args: arguments(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			c.Name = args[0]
			if c.Password, err = password.read(cmd); err != nil {
				return err
			}
			return a.execute(cmd, c)
		},
	}
	cmd.Flags().BoolVar(&c.Admin, "admin", false, "make the user an administrator")
	password.register(cmd)
	return cmd
}

func (a *app) userPasswd() *cobra.Command {
	password := secret{name: "password", usage: "the new password", confirm: true}
	cmd := &cobra.Command{
		Use: "passwd [NAME]", Short: "Change a user's password and end their connections", Args: arguments(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var c admin.SetPassword
			if len(args) > 0 {
				c.Name = args[0]
			}
			if c.Password, err = password.read(cmd); err != nil {
				return err
			}
			return a.execute(cmd, c)
		},
	}
	password.register(cmd)
	return cmd
}
