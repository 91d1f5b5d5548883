package admin

import (
	"cmp"
	"errors"
	"strings"

	"example.com/sluice/internal/accounts"
)

// ErrNotAdmin reports that a command needs an administrator, and its caller is not one.
var ErrNotAdmin = errors.New("only an administrator may do that")

// User returns the stored name of a user for whom the caller may act. An empty
// name means the caller, or in the shell the only user.
func (env Env) User(name string) (string, error) {
	name = cmp.Or(name, env.Caller.User)
	if !env.Caller.Admin && (name == "" || !strings.EqualFold(name, env.Caller.User)) {
		return "", ErrNotAdmin
	}
	return env.Bouncer.Accounts.ResolveUser(name)
}

// orFirstAdmin returns env with the first administrator as the shell's default user. It is only for commands that
// change nothing: one that does must be told whose data to change. If there is no such user, [Env.User] says what to do.
func (env Env) orFirstAdmin() Env {
	if env.Caller == accounts.Local {
		env.Caller.User, _ = env.Bouncer.Accounts.FirstAdmin()
	}
	return env
}

// A Scope selects the networks that a command acts on. An empty User is resolved by [Env.User].
type Scope struct {
	User, Network string
}

// one returns the user and network for a command that acts on one network. The default is the
// network of the caller's device; failing that it is "", which the bouncer takes for the user's only one.
func (s Scope) one(env Env) (user, network string, err error) {
	if user, err = env.User(s.User); user == env.Caller.User {
		s.Network = cmp.Or(s.Network, env.Caller.Network)
	}
	return user, s.Network, err
}

// each calls f for the named network, or if none is named for each of the user's.
func (s Scope) each(env Env, f func(user, network string) error) error {
	user, err := env.User(s.User)
	if err != nil {
		return err
	}
	histories, err := env.Bouncer.Histories.Of(user, s.Network)
	for _, h := range histories {
		err = cmp.Or(err, f(user, h.Network.Name))
	}
	return err
}

// ErrByDevice reports that a command would change how someone logs in, and that its caller has shown only a device's password.
var ErrByDevice = errors.New("a device's own password does not allow that; log in with the user's password")

// credentialsOf is [Env.User] for a command that changes how the user logs in. A device that is
// lost and then removed must not have been able to make itself another way in.
func (env Env) credentialsOf(name string) (string, error) {
	if env.Caller.ByDevice {
		return "", ErrByDevice
	}
	return env.User(name)
}

// managesUsers returns an error unless the caller may add, remove and promote users.
func (env Env) managesUsers() error {
	switch {
	case !env.Caller.Admin:
		return ErrNotAdmin
	case env.Caller.ByDevice:
		return ErrByDevice
	default:
		return nil
	}
}
