package report

import (
	"cmp"
	"time"

	"example.com/sluice/internal/admin"
)

// Invited gives the link of "user invite".
func Invited(made admin.NewInvitation) string {
	text := sentence("Send this link to %s. It works once, until %s UTC, and is not shown again.", cmp.Or(made.Name, "your guest"), made.Expires.Format(time.DateTime))
	if made.Site == "" {
		text += "\nNo web pages are being served. It needs 'sluice serve' with an https listener, whose address goes in front."
	}
	return text + "\n" + made.Site + made.Path
}

// Invitations returns the table of "user invite list".
func Invitations(list admin.Invitations) string {
	if len(list.Invitations) == 0 {
		return "No invitation is open. 'user invite' makes one."
	}
	rows := [][]string{{"ID", "FOR", "BY", "EXPIRES (UTC)"}}
	for _, inv := range list.Invitations {
		rows = append(rows, []string{inv.ID, cmp.Or(inv.Name, "(any name)"), cmp.Or(inv.By, "(the shell)"), inv.Expires.Format(time.DateTime)})
	}
	return table(rows)
}

// InvitationRevoked confirms "user invite revoke".
func InvitationRevoked(c admin.RevokeInvitation) string {
	return sentence("Revoked the invitation %s.", c.ID)
}
