package main

import (
	"strings"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
)

func (a *app) userCommand() *cobra.Command {
	var remove admin.RemoveUser
	var role admin.SetRole
	var show admin.ShowUsage
	var rename admin.RenameUser
	disable, enable := admin.SetDisabled{Disabled: true}, admin.SetDisabled{}
	allow, forbid := admin.SetCertificate{Allowed: true}, admin.SetCertificate{}
	return group(help{
		use: "user", short: "Manage the accounts that can log in to Sluice",
		long: "Each user has their own networks and history. These are not NickServ accounts;\nfor those, see --sasl-user in 'sluice network set --help'.",
	},
		a.userAdd(), a.userPasswd(), a.userInvite(), a.userUnlink(),
		listing(a, help{use: "list", short: "List the users with their roles, last logins, disk use and certificates", example: "sluice user list"}, admin.ListUsers{}, report.Users),
		listing(a, help{use: "usage", short: "Show what each user uses: networks, connections and disk", example: "sluice user usage"}, admin.ListUsage{}, report.Usages),
		listing(a, help{use: "show [NAME]", short: "Show a user's limits, and how much of each is used", example: "sluice user show dana"}, &show, report.UserLimits, &show.User),
		a.userSet(), a.userBroadcast(),
		action(a, help{
			use: "disable NAME", short: "Disconnect a user and their networks, and refuse their logins",
			long: "Their data stays.", example: "sluice user disable dana",
		}, &disable, report.DisabledSet, &disable.Name),
		action(a, help{use: "enable NAME", short: "Let a disabled user back in", example: "sluice user enable dana"}, &enable, report.DisabledSet, &enable.Name),
		action(a, help{
			use: "rename NAME NEW", short: "Give a user another name",
			long: "They keep their passwords and all their data. Their networks reconnect, and their\nclients must log in with the new name.", example: "sluice user rename dana dee",
		}, &rename, report.UserRenamed, &rename.Name, &rename.NewName),
		action(a, help{
			use: "remove NAME", short: "Delete a user with all their networks and history", example: "sluice user remove dana",
		}, &remove, report.UserRemoved, &remove.Name),
		action(a, help{
			use: "role NAME admin|user", short: "Make a user an administrator or an ordinary user",
			long:    "An administrator can manage other users through BouncerServ, and add networks on private addresses.\nDemoting one restricts their networks, webhooks and push subscriptions to public addresses.",
			example: "sluice user role dana admin",
		}, &role, report.RoleSet, &role.Name, &role.Role),
		group(help{use: "cert", short: "Manage the TLS client certificates that log a user in to Sluice"},
			action(a, help{
				use: "add SHA256 [USER]", short: "Let a user log in with the certificate that has this fingerprint",
				example: "sluice user cert add FINGERPRINT dana",
			}, &allow, report.CertificateSet, &allow.Fingerprint, &allow.User),
			action(a, help{
				use: "remove SHA256 [USER]", short: "Stop accepting a certificate, and disconnect the user's clients",
				example: "sluice user cert remove FINGERPRINT dana",
			}, &forbid, report.CertificateSet, &forbid.Fingerprint, &forbid.User)))
}

func (a *app) userAdd() *cobra.Command {
	var c admin.AddUser
	cmd := action(a, help{
		use: "add NAME", short: "Add a user", long: "You are asked for the new user's password.",
		example: "sluice user add dana\nsluice user add dana --password-stdin < password.txt",
	}, &c, report.UserAdded, &c.Name)
	cmd.Flags().BoolVar(&c.Admin, "admin", false, "make the user an administrator")
	cmd.Flags().BoolVar(&c.Outside, "outside", false, "give the user no password, so that they log in by --auth-command")
	readPassword := a.withNewPassword(cmd, "the password", &c.Password).PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if c.Outside {
			return nil
		}
		return readPassword(cmd, args)
	}
	return cmd
}

func (a *app) userSet() *cobra.Command {
	c := admin.SetLimits{Limits: map[string]string{}}
	cmd := action(a, help{
		use: "set NAME", short: "Limit a user's networks, devices, history and uploads",
		long:    "A limit may also be unlimited, or default for that of 'sluice serve'. Lowering one deletes\nand disconnects nothing. A history that is full stores no new messages.",
		example: "sluice user set dana --networks 3 --history 500MiB\nsluice user set dana --devices unlimited --uploads default",
	}, &c, report.UserLimits, &c.Name)
	for _, s := range admin.LimitSettings {
		value := "`NUMBER`"
		if s.Size {
			value = "`SIZE`"
		}
		cmd.Flags().Func(s.Name, "limit their "+s.Name+" to this "+value+"; or unlimited, or default", func(text string) error {
			c.Limits[s.Name] = text
			return nil
		})
	}
	return cmd
}

func (a *app) userBroadcast() *cobra.Command {
	var c admin.SendBroadcast
	cmd := action(a, help{
		use: "broadcast TEXT...", short: "Tell every user something",
		long: "Those who are not connected are told when they next log in.", example: "sluice user broadcast 'The machine reboots at 22:00 UTC'",
	}, &c, report.BroadcastSent)
	cmd.PreRun = func(_ *cobra.Command, args []string) { c.Text = strings.Join(args, " ") }
	cmd.Flags().SetInterspersed(false) // a later word may begin with a dash
	return cmd
}

func (a *app) userPasswd() *cobra.Command {
	var c admin.SetPassword
	return a.withNewPassword(action(a, help{
		use: "passwd [NAME]", short: "Change a user's password and disconnect their clients",
		long: "You can leave out NAME if there is only one user.", example: "sluice user passwd dana",
	}, &c, report.PasswordSet, &c.Name), "the new password", &c.Password)
}

// withNewPassword makes cmd read a password before it runs.
func (a *app) withNewPassword(cmd *cobra.Command, usage string, password *string) *cobra.Command {
	s := secret{name: "password", usage: usage, confirm: true}
	s.register(a, cmd)
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		*password, err = s.read(cmd)
		return err
	}
	return cmd
}
