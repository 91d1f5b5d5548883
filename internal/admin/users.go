package admin

import (
	"context"
	"errors"
	"fmt"
)

func init() {
	Register(ListUsers{})
	Register(ResolveUser{})
	Register(AddUser{})
	Register(SetPassword{})
	Register(RemoveUser{})
	Register(SetRole{})
	Register(SetCertificate{})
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
}

// Run implements [Command].
func (ListUsers) Run(_ context.Context, env Env) (list Users, err error) {
	users, err := env.Bouncer.Users()
	for _, u := range users {
		if env.Caller.Admin || u.Name == env.Caller.User {
			list.Users = append(list.Users, User{u.Name, u.Admin, u.Certificates})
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
		return UserName(c.Name), env.Bouncer.AddOutsideUser(c.Name, c.Admin)
	}
	return UserName(c.Name), env.Bouncer.AddUser(c.Name, c.Password, c.Admin)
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
	if !env.Caller.Admin && env.Bouncer.IsOutside(user) {
		return "", errors.New("your password is kept by another system; change it there")
	}
	return UserName(user), env.Bouncer.SetPassword(user, c.Password)
}

// RemoveUser deletes a user with all their data.
type RemoveUser struct {
	Name string
}

// Run implements [Command].
func (c RemoveUser) Run(_ context.Context, env Env) (UserName, error) {
	if err := env.managesUsers(); err != nil {
		return "", err
	}
	if c.Name == "" {
		return "", errors.New("name the user to remove")
	}
	user, err := env.User(c.Name)
	if err != nil {
		return "", err
	}
	return UserName(user), env.Bouncer.RemoveUser(user)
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
	return c, env.Bouncer.SetAdmin(c.Name, c.Role == "admin")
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
	return c, env.Bouncer.SetCertificate(c.User, c.Fingerprint, c.Allowed)
}
