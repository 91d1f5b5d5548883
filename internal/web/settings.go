package web

import (
	"slices"
	"strconv"
	"strings"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/textio"
)

// A settingLabel words one of [admin.Settings] for a page.
type settingLabel struct {
	name, label, hint string
	access            access
}

// settingLabels arranges the form of a network's settings. The first group is open.
var settingLabels = []struct {
	title    string
	settings []settingLabel
}{
	{"Server and identity", []settingLabel{
		{name: "url", label: "Servers", hint: "One URL on each line. The others are tried if the first fails."},
		{name: "nick", label: "Nick"},
		{name: "realname", label: "Real name", hint: "Shown by WHOIS. The default is your nick."},
		{name: "username", label: "Ident", hint: "The name before the @ in your hostmask. The default is your nick."},
		{name: "disabled", label: "Stay disconnected"},
	}},
	{"Login", []settingLabel{
		{name: "sasl-user", label: "SASL account", hint: "Empty for no SASL login."},
		{name: "sasl-password", label: "SASL password"},
		{name: "sasl-mechanism", label: "SASL mechanism", hint: "plain (the default), scram-sha-256, scram-sha-512 or external."},
		{name: "sasl-optional", label: "Stay connected if the SASL login fails"},
		{name: "identify", label: "Service to log in to by message", hint: "For a network without SASL: nickserv, q or x."},
		{name: "identify-user", label: "Account at that service", hint: "The default is your nick."},
		{name: "identify-password", label: "Password at that service"},
		{name: "server-password", label: "Server password"},
		{name: "plain-passwords", label: "Allow passwords to be sent without TLS"},
	}},
	{"History", []settingLabel{
		{name: "keep", label: "Keep history for", hint: "Such as 90d. Saving deletes what is older. Empty keeps everything."},
		{name: "keep-joins", label: "Keep joins, parts and nick changes for", hint: "Such as 7d."},
	}},
	{"Behaviour", []settingLabel{
		{name: "on-connect", label: "Commands on connecting", hint: "One on each line, such as MODE %nick% +g."},
		{name: "user-modes", label: "User modes", hint: "Set on each connection, such as +x-w."},
		{name: "monitor", label: "Nicks to watch", hint: "You get a notice when they connect or quit. Separate them with commas."},
		{name: "metadata-keys", label: "Profile keys to fetch", hint: "The default is display-name,avatar. Write none for none."},
		{name: "no-auto-away", label: "Do not mark me away when no device is active"},
		{name: "no-multiline", label: "Do not use multiline messages"},
	}},
	{"Connection and TLS", []settingLabel{
		{name: "tls-pin", label: "Server certificate's fingerprint", hint: "Accept only this SHA-256, even if the certificate is self-signed."},
		{name: "tls-ca", label: "Certificate authorities", hint: "In PEM form, to trust in place of the system's."},
		{name: "tls-cert", label: "Client certificate and key", hint: "In PEM form, for CertFP."},
		{name: "no-sts", label: "Ignore the server's strict transport security policy"},
		{name: "proxy", label: "SOCKS5 proxy", hint: "socks5://[user@]host[:port]. Changing it removes its password."},
		{name: "proxy-password", label: "Proxy password"},
		{name: "charset", label: "Character set", hint: "If it is not UTF-8, such as windows-1252."},
		{name: "throttle", label: "Flood limit", hint: "auto (the default), none, or a rate such as 5/2s."},
		{name: "bind", label: "Local address to connect from", access: admins},
		{name: "capture", label: "Record the raw traffic in the data folder", access: admins},
	}},
}

type settingGroup struct {
	Title  string
	Open   bool
	Fields []settingField
}

// A settingField is a field for one setting.
type settingField struct {
	field
	// Was is the value when the form was first shown. Only what differs from it is
	// saved, so that the form does not undo what a device has changed meanwhile.
	Was string
	// Remove is set for a write-only setting that has a value. Masked is as much of that as may be shown.
	Remove *field
	Masked []string
}

// writeOnly reports whether a setting may hold a secret, so that a form can only replace or remove it.
func writeOnly(name string, kind admin.SettingKind) bool {
	return kind == admin.Secret || kind == admin.File || name == "on-connect"
}

func settingGroups(r *request, values []admin.SettingValue) (groups []settingGroup) {
	for i, labels := range settingLabels {
		group := settingGroup{Title: labels.title, Open: i == 0}
		for _, label := range labels.settings {
			if label.access == admins && !r.caller.Admin {
				continue
			}
			value := values[slices.IndexFunc(values, func(v admin.SettingValue) bool { return v.Name == label.name })]
			f := newSettingField(r.form, label, value)
			group.Open = group.Open || f.Problem != ""
			group.Fields = append(group.Fields, f)
		}
		groups = append(groups, group)
	}
	return groups
}

var settingTypes = map[admin.SettingKind]string{admin.Text: "text", admin.Switch: "checkbox", admin.Secret: "password", admin.File: "textarea", admin.List: "textarea"}

func newSettingField(typed form, label settingLabel, value admin.SettingValue) settingField {
	f := settingField{field: withType(settingTypes[value.Kind], withHint(label.hint, typed.Field(label.name, label.label)))}
	switch {
	case writeOnly(value.Name, value.Kind):
		if value.Kind == admin.Secret {
			f.Autocomplete = "new-password" // or a browser fills in the user's Sluice password
		}
		if value.On || len(value.List) > 0 {
			f.Hint = strings.TrimSpace(f.Hint + " Leave this empty to keep what is saved.")
			f.Remove, f.Masked = new(withType("checkbox", typed.Field("remove-"+label.name, "Remove what is saved"))), value.List
		}
	case typed.shown.Has("was-" + label.name):
		f.Was = typed.shown.Get("was-" + label.name)
	case value.On:
		f.Was, f.Value = "true", "true"
	default:
		f.Was = value.Text + strings.Join(value.List, "\n")
		f.Value = f.Was
	}
	return f
}

// changedSettings returns what the user has changed in the form of a network's settings.
func changedSettings(f form) admin.Values {
	values := admin.Values{}
	for _, s := range admin.Settings {
		typed := f.Get(s.Name)
		if !writeOnly(s.Name, s.Kind) && typed == f.Get("was-"+s.Name) || writeOnly(s.Name, s.Kind) && typed+f.Get("remove-"+s.Name) == "" {
			continue
		}
		switch s.Kind {
		case admin.Switch:
			values[s.Name] = []string{strconv.FormatBool(typed != "")}
		case admin.List:
			for line := range strings.SplitSeq(textio.LineFeeds(typed), "\n") {
				values[s.Name] = append(values[s.Name], strings.TrimSpace(line))
			}
		case admin.Secret:
			values[s.Name] = []string{f.values.Get(s.Name)}
		default:
			values[s.Name] = []string{typed}
		}
	}
	return values
}
