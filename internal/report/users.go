package report

import (
	"cmp"
	"strings"

	"example.com/sluice/internal/admin"
)

// Users returns the table of "user list".
func Users(list admin.Users) string {
	rows := [][]string{{"USER", "ROLE", "CERTIFICATES"}}
	for _, u := range list.Users {
		role := "user"
		if u.Admin {
			role = "admin"
		}
		rows = append(rows, []string{u.Name, role, cmp.Or(strings.Join(u.Certificates, " "), "-")})
	}
	return table(rows)
}

// UserAdded confirms "user add".
func UserAdded(name admin.UserName) string { return sentence("Added the user %s.", name) }

// UserRemoved confirms "user remove".
func UserRemoved(name admin.UserName) string { return sentence("Removed the user %s.", name) }

// PasswordSet confirms "user passwd".
func PasswordSet(name admin.UserName) string {
	return sentence("Changed the password of %s. Any device with a password of its own needs a new one.", name)
}

// RoleSet confirms "user role".
func RoleSet(c admin.SetRole) string { return sentence("The role of %s is now %s.", c.Name, c.Role) }

// CertificateSet confirms "user cert add" and "user cert remove".
func CertificateSet(c admin.SetCertificate) string {
	if c.Allowed {
		return sentence("%s can now log in with that certificate.", c.User)
	}
	return sentence("%s can no longer log in with that certificate.", c.User)
}
