package admin

import "context"

func init() { Register(UnlinkUser{}) }

// UnlinkUser forgets which account at the OpenID Connect provider is a user's.
type UnlinkUser struct {
	Name string
}

// Run implements [Command].
func (c UnlinkUser) Run(_ context.Context, env Env) (UserName, error) {
	if err := env.managesUsers(); err != nil {
		return "", err
	}
	user, err := env.User(c.Name)
	if err != nil {
		return "", err
	}
	return UserName(user), env.Bouncer.Accounts.OpenID.Unlink(user)
}
