package admin

import (
	"context"
	"maps"
	"slices"
)

func init() { Register(EditProfile{}) }

// EditProfile sets a user's own metadata on a network, and returns all of it. An empty value deletes its key.
type EditProfile struct {
	Scope
	Edits map[string]string
}

// Profile is the result of [EditProfile], sorted by key.
type Profile struct {
	Metadata []ProfileEntry `json:"metadata"`
}

// A ProfileEntry is one metadata key, such as display-name, with its value.
type ProfileEntry struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Run implements [Command].
func (c EditProfile) Run(_ context.Context, env Env) (profile Profile, err error) {
	if len(c.Edits) == 0 {
		env = env.orFirstAdmin()
	}
	user, network, err := c.one(env)
	if err != nil {
		return profile, err
	}
	values, err := env.Bouncer.Networks.Named(user, network).EditProfile(c.Edits)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if values[key] != "" {
			profile.Metadata = append(profile.Metadata, ProfileEntry{key, values[key]})
		}
	}
	return profile, err
}
