package accounts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"strings"
	"time"

	"example.com/sluice/storage"
)

const (
	// At most maxAuthCommands run at once. A login waits authCommandTimeout in all, for its turn and for the answer.
	maxAuthCommands    = 16
	authCommandTimeout = 10 * time.Second
)

// ErrProviderDown refuses a login that could not be checked. It does not count as a failure.
var ErrProviderDown = errors.New("logins cannot be checked just now; try again later")

// An AuthCommand is a program that checks the passwords of users who have none in Sluice.
type AuthCommand struct {
	path string
	// createUsers adds a user whom the program accepts and Sluice does not know.
	createUsers bool
	log         *slog.Logger
	slots       chan struct{}
}

// NewAuthCommand returns an error if there is no such program.
func NewAuthCommand(program string, createUsers bool, log *slog.Logger) (*AuthCommand, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return nil, fmt.Errorf("the auth command is one program, with no arguments: %w", err)
	}
	return &AuthCommand{path, createUsers, log, make(chan struct{}, maxAuthCommands)}, nil
}

// accepts runs the program with the user's name as its argument, and the password as one line of its input.
// Exit code 0 accepts the login and 1 refuses it. Anything else means that the program could not tell.
func (c *AuthCommand) accepts(user, password string) (bool, error) {
	// Many LDAP servers take an empty password for an anonymous login, which succeeds.
	// A revoked device's password is no business of the program's, and might count there as a failure.
	if password == "" || isDevicePassword(password) || strings.ContainsAny(password, "\r\n\x00") {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), authCommandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, c.path, user)
	// Its output is not logged, since it may quote the password.
	cmd.Stdin, cmd.WaitDelay = strings.NewReader(password+"\n"), time.Second
	var err error
	select {
	case c.slots <- struct{}{}:
		err = cmd.Run()
		<-c.slots
	case <-ctx.Done():
		err = errors.New("too many are still running")
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); err == nil || ok && exit.ExitCode() == 1 {
		return err == nil, nil
	}
	c.log.Error("the auth command failed", "user", user, "err", err, "timed_out", ctx.Err() != nil)
	return false, ErrProviderDown
}

// SetAuthCommand sets the program that checks outside users' passwords, or none for nil.
func (reg *Registry) SetAuthCommand(c *AuthCommand) { reg.authCommand.Store(c) }

// AddOutsideUser makes a user who has no password in Sluice, and so logs in through another system.
func (reg *Registry) AddOutsideUser(name string, admin bool) error {
	return reg.AddHashedUser(name, "", admin)
}

// IsOutside reports whether a user has no password in Sluice.
func (reg *Registry) IsOutside(user string) bool {
	u, err := reg.store.User(user)
	return err == nil && u.PasswordHash == ""
}

// authenticateOutside returns the user if the auth command accepts their password.
// It has no say over one who has a password here: the other system may have someone else of that name.
func (reg *Registry) authenticateOutside(name, password string) (storage.User, error) {
	c := reg.authCommand.Load()
	u, err := reg.store.User(name)
	isNew := errors.Is(err, storage.ErrNotFound)
	if c == nil || !ValidName(name) || isNew && !c.createUsers || !isNew && (err != nil || u.PasswordHash != "") {
		return u, ErrBadLogin
	}
	if accepted, err := c.accepts(name, password); !accepted {
		return u, cmp.Or(err, ErrBadLogin)
	}
	if !isNew {
		return u, nil
	}
	// A client with several networks logs in to all at once.
	if err := reg.AddOutsideUser(name, false); err == nil {
		c.log.Info("created a user whom the auth command accepts", "user", name)
	} else if !errors.Is(err, storage.ErrExists) {
		c.log.Error("cannot create a user", "user", name, "err", err)
	}
	if u, err = reg.store.User(name); err != nil || u.PasswordHash != "" {
		return u, ErrProviderDown
	}
	return u, nil
}
