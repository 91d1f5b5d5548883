package admin

import (
	"context"
	"errors"
)

// AddUser makes a user.
type AddUser struct {
	Name, Password string
	Admin          bool
}

// Run implements [Command].
func (c AddUser) Run(_ context.Context, env Env) error {
	if err := env.Bouncer.AddUser(c.Name, c.Password, c.Admin); err != nil {
		return err
	}
	return env.printf("Added the user %s.", c.Name)
}

// ListUsers prints every user.
type ListUsers struct{}

// Run implements [Command].
func (ListUsers) Run(_ context.Context, env Env) error {
	users, err := env.Bouncer.Users()
	if err != nil {
		return err
	}
	rows := [][]string{{"USER", "ROLE"}}
	for _, u := range users {
		role := "user"
		if u.Admin {
			role = "admin"
		}
		rows = append(rows, []string{u.Name, role})
	}
	return env.table(rows)
}

// SetPassword changes the password of a user, or of the only user if Name is empty.
type SetPassword struct {
	Name, Password string
}

// Run implements [Command].
func (c SetPassword) Run(_ context.Context, env Env) error {
	user, err := env.Bouncer.ResolveUser(c.Name)
	if err != nil {
		return err
	}
	if err := env.Bouncer.SetPassword(user, c.Password); err != nil {
		return err
	}
	return env.printf("Changed the password of %s.", user)
}

// RemoveUser deletes a user with all their data.
type RemoveUser struct {
	Name string
}

// Run implements [Command].
func (c RemoveUser) Run(_ context.Context, env Env) error {
	if c.Name == "" {
		return errors.New("name the user to remove")
	}
	user, err := env.Bouncer.ResolveUser(c.Name)
	if err != nil {
		return err
	}
	if err := env.Bouncer.RemoveUser(user); err != nil {
		return err
	}
	return env.printf("Removed the user %s.", user)
}
