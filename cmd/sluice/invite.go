package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
)

func (a *app) userInvite() *cobra.Command {
	var invite admin.Invite
	var revoke admin.RevokeInvitation
	cmd := action(a, help{
		use: "invite [NAME]", short: "Make a link with which someone creates their user and chooses its password",
		long:    "The link leads to the web pages, and works once. Without NAME, your guest chooses the name too.",
		example: "sluice user invite dana\nsluice user invite --expires 2d",
	}, &invite, report.Invited, &invite.Name)
	cmd.Flags().StringVar(&invite.Expires, "expires", "", "let the link work for this `TIME`, up to 90d (default: 7d)")
	cmd.AddCommand(
		listing(a, help{use: "list", short: "List the invitations that can still be used", example: "sluice user invite list"}, admin.ListInvitations{}, report.Invitations),
		action(a, help{use: "revoke ID", short: "Make an invitation's link useless", example: "sluice user invite revoke 3f9a1c07be"}, &revoke, report.InvitationRevoked, &revoke.ID))
	return cmd
}
