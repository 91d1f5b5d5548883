package web

import (
	"cmp"
	"errors"
	"net/http"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

// errOwnAccount keeps administrators from locking themselves out, and from changing their password without the present one.
var errOwnAccount = statusError{http.StatusForbidden, errors.New("only another administrator can do that to your account")}

func showUsers(r *request) error {
	list, err := run(r, admin.ListUsage{Window: r.form.window()})
	if err != nil {
		return err
	}
	return r.render("users", "Users", paged[admin.Usage]{list.Users, r.form.pager("/users", list.Total)})
}

func showNewUser(r *request) error { return r.render("newuser", "Add a user", nil) }

func addUser(r *request) error {
	name := accounts.CanonicalName(r.form.Get("name"))
	_, err := run(r, admin.AddUser{Name: name, Password: r.PostForm.Get("password"), Admin: r.form.Get("admin") != ""})
	switch {
	case err == nil:
		return r.done("/user/"+name, "Added the user %s.", name)
	case !accounts.ValidName(name) || errors.Is(err, storage.ErrExists):
		return r.reject("name", err, showNewUser)
	default:
		return r.reject("password", err, showNewUser)
	}
}

func showUser(r *request) error {
	usage, err := run(r, admin.ShowUsage{User: r.PathValue("user")})
	if err != nil {
		return statusError{http.StatusNotFound, err}
	}
	networks, networksErr := run(r, admin.ListNetworks{User: usage.Name})
	devices, devicesErr := run(r, admin.ListDevices{User: usage.Name})
	if err := cmp.Or(networksErr, devicesErr); err != nil {
		return err
	}
	return r.render("user", usage.Name, struct {
		Usage    admin.Usage
		Networks []network.Status
		Devices  []admin.Device
		Limits   []field
	}{usage, networks.Networks, devices.Devices, limitFields(r.form, usage)})
}

func limitFields(f form, usage admin.Usage) (fields []field) {
	for _, s := range admin.LimitSettings {
		f.suggest(s.Name, s.Format(usage.OwnLimits))
		hint := "Uses " + s.FormatAmount(s.Used(usage)) + " of " + s.Format(usage.Limits) + "."
		if *s.Field(&usage.Limits) == storage.Unlimited {
			hint = "Uses " + s.FormatAmount(s.Used(usage)) + ", with no limit."
		}
		fields = append(fields, withHint(hint, f.Field(s.Name, s.Label)))
	}
	return fields
}

func setLimits(r *request) error {
	usage, err := run(r, admin.ShowUsage{User: r.PathValue("user")})
	if err != nil {
		return statusError{http.StatusNotFound, err}
	}
	changed := map[string]string{}
	for _, s := range admin.LimitSettings {
		// A size is shown rounded, so one that was left alone must not be saved again.
		if text := cmp.Or(r.form.Get(s.Name), admin.DefaultLimit); r.PostForm.Has(s.Name) && text != s.Format(usage.OwnLimits) {
			if _, err := s.Parse(text); err != nil {
				return r.reject(s.Name, err, showUser)
			}
			changed[s.Name] = text
		}
	}
	if len(changed) == 0 {
		return r.done("/user/"+usage.Name, "Nothing was changed.")
	}
	if _, err := run(r, admin.SetLimits{Name: usage.Name, Limits: changed}); err != nil {
		return err
	}
	return r.done("/user/"+usage.Name, "Saved the limits of %s.", usage.Name)
}

// otherUser returns the user whom the path names, who must not be the caller.
func (r *request) otherUser() (string, error) {
	name, err := run(r, admin.ResolveUser{Name: r.PathValue("user")})
	switch {
	case err != nil:
		return "", statusError{http.StatusNotFound, err}
	case string(name) == r.caller.User:
		return "", errOwnAccount
	default:
		return string(name), nil
	}
}

func setRole(r *request) error {
	name, err := r.otherUser()
	if err == nil {
		_, err = run(r, admin.SetRole{Name: name, Role: r.form.Get("role")})
	}
	if err != nil {
		return err
	}
	return r.done("/user/"+name, "Changed the role of %s.", name)
}

func resetPassword(r *request) error {
	name, err := r.otherUser()
	if err != nil {
		return err
	}
	if _, err := run(r, admin.SetPassword{Name: name, Password: r.PostForm.Get("password")}); err != nil {
		return r.reject("password", err, showUser)
	}
	return r.done("/user/"+name, "Changed the password of %s.", name)
}

func renameUser(r *request) error {
	name, err := r.otherUser()
	if err != nil {
		return err
	}
	renamed, err := run(r, admin.RenameUser{Name: name, NewName: r.form.Get("name")})
	if err != nil {
		return r.reject("name", err, showUser)
	}
	return r.done("/user/"+renamed.NewName, "Renamed %s to %s.", name, renamed.NewName)
}

func confirmDisableUser(r *request) error {
	name, err := r.otherUser()
	if err != nil {
		return err
	}
	return r.confirm("Disable "+name+"?", confirmation{
		Detail: "Their networks will quit, and they will be logged out everywhere. Their data stays.", Button: "Disable the user", Back: "/user/" + name,
	})
}

func disableUser(r *request) error { return setDisabled(r, true, "Disabled the user %s.") }

func enableUser(r *request) error { return setDisabled(r, false, "Enabled the user %s.") }

func setDisabled(r *request, disabled bool, doneFormat string) error {
	name, err := r.otherUser()
	if err == nil {
		_, err = run(r, admin.SetDisabled{Name: name, Disabled: disabled})
	}
	if err != nil {
		return err
	}
	return r.done("/user/"+name, doneFormat, name)
}

func confirmRemoveUser(r *request) error {
	name, err := r.otherUser()
	if err != nil {
		return err
	}
	return r.confirm("Remove "+name+"?", confirmation{
		Detail: "Their networks, history, devices and uploads will be deleted. This cannot be undone.", Button: "Remove the user", Back: "/user/" + name,
	})
}

func removeUser(r *request) error {
	name, err := r.otherUser()
	if err == nil {
		_, err = run(r, admin.RemoveUser{Name: name})
	}
	if err != nil {
		return err
	}
	return r.done("/users", "Removed the user %s.", name)
}
