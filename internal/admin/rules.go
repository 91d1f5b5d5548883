package admin

import (
	"context"
	"slices"

	"example.com/sluice/internal/rules"
)

func init() {
	Register(ListRules{})
	Register(AddRule{})
	Register(RemoveRule{})
	Register(ListLevels{})
	Register(SetLevel{})
}

// ListRules returns a user's highlights and ignores. Kind, Network and Channel, if set, keep the rules of that kind that hold there.
type ListRules struct {
	Scope
	Channel string
	Kind    rules.Kind
}

// Rules is the result of [ListRules].
type Rules struct {
	Rules []rules.Rule `json:"rules"`
}

// Run implements [Command].
func (c ListRules) Run(_ context.Context, env Env) (list Rules, err error) {
	user, err := env.orFirstAdmin().User(c.User)
	if err != nil {
		return list, err
	}
	if c.Network != "" {
		settings, err := env.Bouncer.Networks.Settings(user, c.Network)
		if err != nil {
			return list, err
		}
		c.Network = settings.Name
	}
	list.Rules, err = env.Bouncer.Rules.List(user)
	list.Rules = slices.DeleteFunc(list.Rules, func(r rules.Rule) bool {
		return c.Kind != "" && r.Kind != c.Kind || !r.HoldsIn(c.Network, c.Channel)
	})
	return list, err
}

// AddRule adds a highlight or an ignore, and returns it. With no Network and no Channel it holds on all of the user's networks.
// Match is as in [rules.Rule].
type AddRule struct {
	Scope
	Channel string
	Kind    rules.Kind
	Match   string
}

func (c AddRule) resolve(env Env) (user string, r rules.Rule, err error) {
	r = rules.Rule{Kind: c.Kind, Match: c.Match, Channel: c.Channel}
	if user, r.Network, err = c.one(env); c.Channel == "" {
		r.Network = c.Network // the device's network is the default only for a channel
	}
	return user, r, err
}

// Run implements [Command].
func (c AddRule) Run(_ context.Context, env Env) (rules.Rule, error) {
	user, r, err := c.resolve(env)
	if err != nil {
		return r, err
	}
	return env.Bouncer.Rules.Add(user, r)
}

// RemoveRule undoes the [AddRule] that has the same fields.
type RemoveRule AddRule

// Run implements [Command].
func (c RemoveRule) Run(_ context.Context, env Env) (rules.Rule, error) {
	user, r, err := AddRule(c).resolve(env)
	if err != nil {
		return r, err
	}
	return env.Bouncer.Rules.Remove(user, r)
}

// ListLevels returns the buffers whose notify level is not the default.
type ListLevels struct {
	Scope
}

// Levels is the result of [ListLevels].
type Levels struct {
	Levels []Level `json:"levels"`
}

// A Level says which messages of a channel or a private conversation notify.
type Level struct {
	Network string      `json:"network"`
	Buffer  string      `json:"buffer"`
	Level   rules.Level `json:"level"`
}

// Run implements [Command].
func (c ListLevels) Run(_ context.Context, env Env) (list Levels, err error) {
	err = c.each(env.orFirstAdmin(), func(user, network string) error {
		levels, err := env.Bouncer.Rules.Levels(user, network)
		for _, l := range levels {
			list.Levels = append(list.Levels, Level{network, l.Buffer, l.Level})
		}
		return err
	})
	return list, err
}

// SetLevel sets a buffer's notify level to all, mentions, nothing or default.
type SetLevel struct {
	Scope
	Buffer, Level string
}

// Run implements [Command].
func (c SetLevel) Run(_ context.Context, env Env) (set Level, err error) {
	user, network, err := c.one(env)
	if err != nil {
		return set, err
	}
	settings, err := env.Bouncer.Networks.Settings(user, network)
	if err != nil {
		return set, err
	}
	set.Network, set.Buffer = settings.Name, c.Buffer
	if set.Level, err = rules.ParseLevel(c.Level); err != nil {
		return set, err
	}
	return set, env.Bouncer.Rules.SetLevel(user, set.Network, set.Buffer, set.Level)
}
