package admin

import (
	"context"
	"maps"
	"slices"
)

// Profile sets keys of a user's own profile on a network, and prints it. An empty value deletes its key.
type Profile struct {
	Scope
	Edits map[string]string
}

// Run implements [Command].
func (c Profile) Run(_ context.Context, env Env) error {
	return c.in(env, func(user, network string) error {
		profile, err := env.Bouncer.EditProfile(user, network, c.Edits)
		var rows [][]string
		for _, key := range slices.Sorted(maps.Keys(profile)) {
			if profile[key] != "" {
				rows = append(rows, []string{key, profile[key]})
			}
		}
		if err != nil || len(rows) == 0 {
			return env.report(err, "The profile is empty; set it with --display-name and --avatar.")
		}
		return env.table(rows)
	})
}
