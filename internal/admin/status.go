package admin

import (
	"context"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/upgrade"
)

func init() { Register(ListNetworks{}) }

// ListNetworks returns the state of a user's networks. In the shell, an empty User means all users.
type ListNetworks struct {
	User string
}

// Networks is the result of [ListNetworks].
type Networks struct {
	Networks []network.Status `json:"networks"`
	// Processes has the one that serves, and then any from before an upgrade. Only administrators are shown them.
	Processes []upgrade.Process `json:"processes"`
}

// Run implements [Command].
func (c ListNetworks) Run(_ context.Context, env Env) (list Networks, err error) {
	if c.User != "" || env.Caller != accounts.Local {
		if c.User, err = env.User(c.User); err != nil {
			return list, err
		}
	}
	if list.Processes = []upgrade.Process{}; env.Server != nil && env.Caller.Admin {
		list.Processes = env.Server.Processes()
	}
	list.Networks, err = env.Bouncer.Networks.Statuses(c.User)
	return list, err
}
