package report

import "example.com/sluice/internal/admin"

// UserUnlinked confirms "user unlink".
func UserUnlinked(name admin.UserName) string {
	return sentence("Unlinked %s. The next account of that name to log in becomes theirs.", name)
}
