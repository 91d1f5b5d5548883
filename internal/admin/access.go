package admin

import (
	"cmp"
	"errors"
	"strings"
)

var errNotAdmin = errors.New("only an administrator may do that")

func (env Env) needAdmin() error {
	if !env.Caller.Admin {
		return errNotAdmin
	}
	return nil
}

// user returns the stored name of a user for whom the caller may act. An empty
// name stands for the caller, or on the command line for the only user.
func (env Env) user(name string) (string, error) {
	name = cmp.Or(name, env.Caller.User)
	if !env.Caller.Admin && (name == "" || !strings.EqualFold(name, env.Caller.User)) {
		return "", errNotAdmin
	}
	return env.Bouncer.ResolveUser(name)
}

// A Scope names one network. An empty Network stands for the one that the
// caller's device is on, or else for the user's only one.
type Scope struct {
	User, Network string
}

// in calls f with the stored name of the user, and the name of the network.
func (s Scope) in(env Env, f func(user, network string) error) error {
	user, err := env.user(s.User)
	if err != nil {
		return err
	}
	if user == env.Caller.User {
		s.Network = cmp.Or(s.Network, env.Caller.Network)
	}
	return f(user, s.Network)
}

// each calls f for the named network, or if none is named for each of the user's.
func (s Scope) each(env Env, f func(user, network string) error) error {
	user, err := env.user(s.User)
	if err != nil {
		return err
	}
	histories, err := env.Bouncer.Histories(user, s.Network)
	for _, h := range histories {
		err = cmp.Or(err, f(user, h.Network.Name))
	}
	return err
}
