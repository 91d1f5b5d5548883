package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/storage"
)

func init() {
	Register(ListUsers{})
	Register(ResolveUser{})
	Register(AddUser{})
	Register(SetPassword{})
	Register(RemoveUser{})
	Register(SetRole{})
	Register(SetCertificate{})
	Register(SetDisabled{})
	Register(RenameUser{})
}

// ListUsers returns all users to an administrator, and to anyone else their own account.
type ListUsers struct{}

// Users is the result of [ListUsers].
type Users struct {
	Users []User `json:"users"`
}

// A User is an account without its password.
type User struct {
	Name  string `json:"name"`
	Admin bool   `json:"admin"`
	// Certificates holds the SHA-256 fingerprints of the client certificates that can log in.
	Certificates []string `json:"certificates"`
	Disabled     bool     `json:"disabled"`
	// LastLogin is zero if the user has never logged in.
	LastLogin time.Time `json:"last_login,omitzero"`
	// HistoryBytes and UploadBytes are what counts towards those limits.
	HistoryBytes int64 `json:"history_bytes"`
	UploadBytes  int64 `json:"upload_bytes"`
	// Limits are those that apply, and OwnLimits those of them that are not the defaults.
	Limits    storage.Limits `json:"limits"`
	OwnLimits storage.Limits `json:"own_limits"`
}

func describeUser(env Env, stored storage.User) (User, error) {
	b := env.Bouncer
	u := User{
		Name: stored.Name, Admin: stored.Admin, Certificates: stored.Certificates, Disabled: stored.Disabled,
		Limits: b.Limits.Of(stored), OwnLimits: stored.Limits,
	}
	var errs [3]error
	u.LastLogin, errs[0] = b.Accounts.LastLogins.Of(u.Name)
	u.HistoryBytes, errs[1] = b.Limits.HistorySize(u.Name)
	_, u.UploadBytes, errs[2] = b.Uploads.Usage(u.Name)
	return u, cmp.Or(errs[:]...)
}

// Run implements [Command].
func (ListUsers) Run(_ context.Context, env Env) (list Users, err error) {
	users, err := env.Bouncer.Accounts.Users()
	for _, u := range users {
		if env.Caller.Admin || u.Name == env.Caller.User {
			described, err := describeUser(env, u)
			if err != nil {
				return list, err
			}
			list.Users = append(list.Users, described)
		}
	}
	return list, err
}

// A UserName is the result of a command that found or changed that user.
type UserName string

// ResolveUser returns the stored name of a user, as [Env.User] does. In the shell, the default is the first administrator.
type ResolveUser struct {
	Name string
}

// Run implements [Command].
func (c ResolveUser) Run(_ context.Context, env Env) (UserName, error) {
	user, err := env.orFirstAdmin().User(c.Name)
	return UserName(user), err
}

// AddUser creates a user.
type AddUser struct {
	Name, Password string
	Admin          bool
	// Outside is set for a user with no password, who logs in through another system.
	Outside bool
}

// Run implements [Command].
func (c AddUser) Run(_ context.Context, env Env) (UserName, error) {
	if err := env.managesUsers(); err != nil {
		return "", err
	}
	if c.Outside {
		return UserName(c.Name), env.Bouncer.Accounts.AddOutsideUser(c.Name, c.Admin)
	}
	return UserName(c.Name), env.Bouncer.Accounts.AddUser(c.Name, c.Password, c.Admin)
}

// SetPassword changes a user's password.
type SetPassword struct {
	Name, Password string
}

// Run implements [Command].
func (c SetPassword) Run(_ context.Context, env Env) (UserName, error) {
	user, err := env.credentialsOf(c.Name)
	if err != nil {
		return "", err
	}
	// With a password of their own, they could no longer be shut out by that system.
	if !env.Caller.Admin && env.Bouncer.Accounts.IsOutside(user) {
		return "", errors.New("your password is kept by another system; change it there")
	}
	return UserName(user), env.Bouncer.Accounts.SetPassword(user, c.Password)
}

// RemoveUser deletes a user with all their data.
type RemoveUser struct {
	Name string
}

// Run implements [Command].
func (c RemoveUser) Run(_ context.Context, env Env) (UserName, error) {
	user, err := env.managedUser(c.Name, "remove")
	if err != nil {
		return "", err
	}
	return UserName(user), env.unlessLastAdmin(user, func() error { return env.Bouncer.Users.Remove(user) })
}

// managedUser returns the stored name of a user whom an administrator has to name in order to do something.
func (env Env) managedUser(name, verb string) (string, error) {
	if err := env.managesUsers(); err != nil {
		return "", err
	}
	if name == "" {
		return "", errors.New("name the user to " + verb)
	}
	return env.User(name)
}

// unlessLastAdmin keeps the administrators from locking themselves out. Whoever has the shell cannot be.
func (env Env) unlessLastAdmin(user string, change func() error) error {
	if env.Caller == accounts.Local {
		return change()
	}
	return env.Bouncer.Accounts.UnlessLastAdmin(user, change)
}

// SetDisabled disables a user, or enables them again. Its result is the change that was made.
type SetDisabled struct {
	Name     string
	Disabled bool
}

// Run implements [Command].
func (c SetDisabled) Run(_ context.Context, env Env) (_ SetDisabled, err error) {
	switch c.Name, err = env.managedUser(c.Name, "change"); {
	case err != nil:
		return c, err
	case c.Disabled:
		return c, env.unlessLastAdmin(c.Name, func() error { return env.Bouncer.Users.Disable(c.Name) })
	default:
		return c, env.Bouncer.Users.Enable(c.Name)
	}
}

// RenameUser gives a user another name. Its result is the change that was made.
type RenameUser struct {
	Name, NewName string
	// Outside is set in the result if another system checks the user's password, and so has to know the new name.
	Outside bool
}

// Run implements [Command].
func (c RenameUser) Run(_ context.Context, env Env) (_ RenameUser, err error) {
	if c.Name, err = env.managedUser(c.Name, "rename"); err != nil {
		return c, err
	}
	c.NewName, c.Outside = accounts.CanonicalName(c.NewName), env.Bouncer.Accounts.IsOutside(c.Name)
	rename := func() error { return env.Bouncer.Users.Rename(c.Name, c.NewName) }
	if c.Outside { // the other system may not know the new name
		return c, env.unlessLastAdmin(c.Name, rename)
	}
	return c, rename()
}

// SetRole gives a user the role "admin" or "user". Its result is the change that was made.
type SetRole struct {
	Name, Role string
}

// Run implements [Command].
func (c SetRole) Run(_ context.Context, env Env) (_ SetRole, err error) {
	if err := env.managesUsers(); err != nil {
		return c, err
	}
	if c.Name, err = env.User(c.Name); err != nil {
		return c, err
	}
	if c.Role != "admin" && c.Role != "user" {
		return c, fmt.Errorf("a role is admin or user, not %q", c.Role)
	}
	if c.Role == "admin" {
		return c, env.Bouncer.Users.SetAdmin(c.Name, true)
	}
	return c, env.unlessLastAdmin(c.Name, func() error { return env.Bouncer.Users.SetAdmin(c.Name, false) })
}

// SetCertificate allows or forbids a user's login with a client certificate. Its result is the change that was made.
type SetCertificate struct {
	User, Fingerprint string
	Allowed           bool
}

// Run implements [Command].
func (c SetCertificate) Run(_ context.Context, env Env) (_ SetCertificate, err error) {
	if c.User, err = env.credentialsOf(c.User); err != nil {
		return c, err
	}
	return c, env.Bouncer.Accounts.SetCertificate(c.User, c.Fingerprint, c.Allowed)
}
