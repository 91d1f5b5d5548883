package admin

import (
	"context"
	"time"

	"example.com/sluice/storage"
)

func init() {
	Register(ListUsage{})
	Register(ShowUsage{})
}

// ListUsage returns what each user uses, by name. It is for administrators.
type ListUsage struct {
	Window
}

// Usages is the result of [ListUsage]. Total also counts the users beyond the window's limits.
type Usages struct {
	Users []Usage `json:"users"`
	Total int     `json:"-"`
}

// A Usage is what one user uses.
type Usage struct {
	User
	Networks  int `json:"networks"`
	Connected int `json:"connected_networks"`
	Channels  int `json:"channels"`
	// Devices counts those that are connected, as the limit does.
	Devices int64 `json:"devices"`
	// Connections counts those of the user's devices. LastSeen is zero if none has ever connected.
	Connections int       `json:"device_connections"`
	LastSeen    time.Time `json:"last_seen,omitzero"`
}

// Run implements [Command].
func (c ListUsage) Run(_ context.Context, env Env) (list Usages, err error) {
	if !env.Caller.Admin {
		return list, ErrNotAdmin
	}
	users, err := env.Bouncer.Accounts.Users()
	if err != nil {
		return list, err
	}
	users, list.Total = windowOf(c.Window, users, func(u storage.User) string { return u.Name })
	for _, user := range users {
		usage, err := usageOf(env, user)
		if err != nil {
			return list, err
		}
		list.Users = append(list.Users, usage)
	}
	return list, nil
}

// ShowUsage returns what one user uses.
type ShowUsage struct {
	User string
}

// Run implements [Command].
func (c ShowUsage) Run(_ context.Context, env Env) (Usage, error) {
	name, err := env.orFirstAdmin().User(c.User)
	if err != nil {
		return Usage{}, err
	}
	user, err := env.Bouncer.Accounts.User(name)
	if err != nil {
		return Usage{}, err
	}
	return usageOf(env, user)
}

func usageOf(env Env, user storage.User) (u Usage, err error) {
	if u.User, err = describeUser(env, user); err != nil {
		return u, err
	}
	networks, err := env.Bouncer.Networks.Statuses(user.Name)
	if err != nil {
		return u, err
	}
	u.Networks = len(networks)
	for _, n := range networks {
		u.Channels += n.Channels
		if n.State == "connected" {
			u.Connected++
		}
	}
	u.Devices = env.Bouncer.Accounts.Devices.Connected(user.Name)
	devices, err := env.Bouncer.Accounts.Devices.List(user.Name)
	for _, d := range devices {
		u.Connections += len(d.Connections)
		if d.LastSeen.After(u.LastSeen) {
			u.LastSeen = d.LastSeen
		}
	}
	return u, err
}
