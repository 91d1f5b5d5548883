package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
)

// AddUser makes a user.
type AddUser struct {
	Name, Password string
	Admin          bool
}

// Run implements [Command].
func (c AddUser) Run(_ context.Context, env Env) error {
	if err := env.needAdmin(); err != nil {
		return err
	}
	return env.report(env.Bouncer.AddUser(c.Name, c.Password, c.Admin), "Added the user %s.", c.Name)
}

// ListUsers prints every user, or to one who is no administrator, that user.
type ListUsers struct{}

// Run implements [Command].
func (ListUsers) Run(_ context.Context, env Env) error {
	users, err := env.Bouncer.Users()
	if err != nil {
		return err
	}
	rows := [][]string{{"USER", "ROLE", "CERTIFICATES"}}
	for _, u := range users {
		role := "user"
		if u.Admin {
			role = "admin"
		}
		if env.Caller.Admin || u.Name == env.Caller.User {
			rows = append(rows, []string{u.Name, role, cmp.Or(strings.Join(u.Certificates, " "), "-")})
		}
	}
	return env.table(rows)
}

// SetPassword changes the password of a user, or of the only user if Name is empty.
type SetPassword struct {
	Name, Password string
}

// Run implements [Command].
func (c SetPassword) Run(_ context.Context, env Env) error {
	user, err := env.user(c.Name)
	if err != nil {
		return err
	}
	return env.report(env.Bouncer.SetPassword(user, c.Password), "Changed the password of %s.", user)
}

// RemoveUser deletes a user with all their data.
type RemoveUser struct {
	Name string
}

// Run implements [Command].
func (c RemoveUser) Run(_ context.Context, env Env) error {
	if err := env.needAdmin(); err != nil {
		return err
	}
	if c.Name == "" {
		return errors.New("name the user to remove")
	}
	user, err := env.user(c.Name)
	if err != nil {
		return err
	}
	return env.report(env.Bouncer.RemoveUser(user), "Removed the user %s.", user)
}

// SetRole makes a user an administrator, or no longer one.
type SetRole struct {
	Name, Role string
}

// Run implements [Command].
func (c SetRole) Run(_ context.Context, env Env) error {
	if err := env.needAdmin(); err != nil {
		return err
	}
	user, err := env.user(c.Name)
	if err != nil {
		return err
	}
	if c.Role != "admin" && c.Role != "user" {
		return fmt.Errorf("a role is admin or user, not %q", c.Role)
	}
	return env.report(env.Bouncer.SetAdmin(user, c.Role == "admin"), "The role of %s is now %s.", user, c.Role)
}

// SetCertificate lets a user log in with a client certificate, or takes that back.
type SetCertificate struct {
	User, Fingerprint string
	Allowed           bool
}

// Run implements [Command].
func (c SetCertificate) Run(_ context.Context, env Env) error {
	user, err := env.user(c.User)
	if err != nil {
		return err
	}
	outcome := "%s can no longer log in with that certificate."
	if c.Allowed {
		outcome = "%s can now log in with that certificate."
	}
	return env.report(env.Bouncer.SetCertificate(user, c.Fingerprint, c.Allowed), outcome, user)
}

// resolveUser prints the stored name of a user.
type resolveUser struct {
	Name string
}

// Run implements [Command].
func (c resolveUser) Run(_ context.Context, env Env) error {
	user, err := env.user(c.Name)
	return env.report(err, "%s", user)
}

// ResolveUser returns the stored name of a user of the data folder dir. An empty name stands for the only user.
func ResolveUser(ctx context.Context, dir, name string) (string, error) {
	s, err := Connect(ctx, dir)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = errors.Join(s.Run(ctx, resolveUser{name}, &out), s.Close())
	return strings.TrimSpace(out.String()), err
}
