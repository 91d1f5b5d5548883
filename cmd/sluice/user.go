package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
)

func (a *app) userCommand() *cobra.Command {
	return group("user", "Manage who may log in", a.userAdd(), a.userPasswd(),
		a.leaf("list", "List the users", cobra.NoArgs, func([]string) admin.Command { return admin.ListUsers{} }),
		a.leaf("remove NAME", "Remove a user and all their data", cobra.ExactArgs(1), func(args []string) admin.Command {
			return admin.RemoveUser{Name: args[0]}
		}),
		a.leaf("role NAME admin|user", "Make a user an administrator, or no longer one", cobra.ExactArgs(2), func(args []string) admin.Command {
			return admin.SetRole{Name: args[0], Role: args[1]}
		}),
		group("cert", "Manage the client certificates with which a user logs in",
			a.userCert("add", "Accept the certificate of this fingerprint", true),
			a.userCert("remove", "Stop accepting it, and end the user's connections", false)))
}

func (a *app) userCert(verb, short string, allowed bool) *cobra.Command {
	return a.leaf(verb+" SHA256 [USER]", short, cobra.RangeArgs(1, 2), func(args []string) admin.Command {
		return admin.SetCertificate{Fingerprint: args[0], User: optional(args, 1), Allowed: allowed}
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
	password.register(a, cmd)
	return cmd
}

func (a *app) userPasswd() *cobra.Command {
	password := secret{name: "password", usage: "the new password", confirm: true}
	cmd := &cobra.Command{
		Use: "passwd [NAME]", Short: "Change a user's password and end their connections", Args: arguments(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			c := admin.SetPassword{Name: optional(args, 0)}
			if c.Password, err = password.read(cmd); err != nil {
				return err
			}
			return a.execute(cmd, c)
		},
	}
	password.register(a, cmd)
	return cmd
}
