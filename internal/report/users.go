package report

import (
	"cmp"
	"strings"
	"time"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/textio"
	"example.com/sluice/internal/upload"
)

// Users returns the table of "user list".
func Users(list admin.Users) string {
	rows := [][]string{{"USER", "ROLE", "STATE", "LAST LOGIN (UTC)", "DISK", "CERTIFICATES"}}
	for _, u := range list.Users {
		role, state, lastLogin := "user", "enabled", "never"
		if u.Admin {
			role = "admin"
		}
		if u.Disabled {
			state = "disabled"
		}
		if !u.LastLogin.IsZero() {
			lastLogin = u.LastLogin.UTC().Format(time.DateTime)
		}
		rows = append(rows, []string{u.Name, role, state, lastLogin, upload.FormatSize(u.HistoryBytes + u.UploadBytes), cmp.Or(strings.Join(u.Certificates, " "), "-")})
	}
	return table(rows)
}

// UserLimits returns the table of "user show" and "user set".
func UserLimits(u admin.Usage) string {
	rows := [][]string{{strings.ToUpper(u.Name), "USED", "LIMIT"}}
	for _, s := range admin.LimitSettings {
		limit := s.Format(u.Limits)
		if *s.Field(&u.OwnLimits) == 0 {
			limit += " (default)"
		}
		rows = append(rows, []string{s.Name, s.FormatAmount(s.Used(u)), limit})
	}
	return table(rows)
}

// DisabledSet confirms "user disable" and "user enable".
func DisabledSet(c admin.SetDisabled) string {
	if c.Disabled {
		return sentence("Disabled the user %s. Their data stays, and 'user enable' lets them back in.", c.Name)
	}
	return sentence("Enabled the user %s.", c.Name)
}

// UserRenamed confirms "user rename".
func UserRenamed(c admin.RenameUser) string {
	if c.Outside {
		return sentence("Renamed %s to %s. An auth command is asked about the new name from now on.", c.Name, c.NewName)
	}
	return sentence("Renamed %s to %s. Their clients need the new name, and keep their passwords.", c.Name, c.NewName)
}

// BroadcastSent confirms "user broadcast".
func BroadcastSent(sent admin.BroadcastSent) string {
	if sent.Told == sent.Users {
		return sentence("Told %s.", textio.Count(sent.Users, "user"))
	}
	return sentence("Told %d of %s. The others are told when they next log in.", sent.Told, textio.Count(sent.Users, "user"))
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
