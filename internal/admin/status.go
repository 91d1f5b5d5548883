package admin

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/textio"
)

// networks returns the status of a user's networks. On the command line, no user means all.
func (env Env) networks(user string) (_ []bouncer.NetworkStatus, err error) {
	if user != "" || env.Caller != bouncer.Local {
		if user, err = env.user(user); err != nil {
			return nil, err
		}
	}
	return env.Bouncer.Networks(user)
}

func stateOf(n bouncer.NetworkStatus) string {
	state := n.State
	if n.Waiting {
		state += ", waiting its turn to dial"
	}
	if n.Error != "" {
		state += ": " + n.Error
	}
	return state
}

// Status prints how each network is doing.
type Status struct {
	User string
	JSON bool
}

// Run implements [Command].
func (c Status) Run(_ context.Context, env Env) error {
	networks, err := env.networks(c.User)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return textio.EncodeJSON(env.Out, struct {
			Networks []bouncer.NetworkStatus `json:"networks"`
		}{networks})
	case len(networks) == 0:
		return env.printf("There are no networks; add one with 'network add NAME URL'.")
	}
	rows := [][]string{{"NETWORK", "NICK", "LAG", "QUEUE", "NOTICES", "DEVICES", "SERVER", "STATE"}}
	for _, n := range networks {
		lag := "-"
		if n.State == "connected" {
			lag = strconv.FormatInt(n.LagMillis, 10) + " ms"
		}
		rows = append(rows, []string{
			n.User + "/" + n.Network, n.Nick, lag, strconv.Itoa(n.Queued), strconv.Itoa(n.Notices), cmp.Or(strings.Join(n.Devices, ","), "-"),
			n.URL, stateOf(n),
		})
	}
	return env.table(rows)
}
