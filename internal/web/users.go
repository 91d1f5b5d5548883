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
	}{usage, networks.Networks, devices.Devices})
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
