package admin

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

func init() { Register(FindBadSetting{}) }

// FindBadSetting says which part of a refused [AddNetwork] or [SetNetwork] is at fault: the name
// of a setting, "name" or "join". It returns "" if no one part is. It changes nothing.
type FindBadSetting struct {
	AddNetwork
	// Exists is set for a SetNetwork.
	Exists bool
}

// Run implements [Command]. A part is at fault if the verdict is another without it.
func (c FindBadSetting) Run(ctx context.Context, env Env) (string, error) {
	base := storage.Network{Name: accounts.CanonicalName(c.Name), URL: "ircs://irc.invalid"}
	if c.Exists {
		var err error
		if base, err = c.load(env); err != nil {
			return "", err
		}
	}
	if !accounts.ValidName(base.Name) {
		return "name", nil
	}
	verdict := func(values Values, join string) string {
		n := base
		values.apply(env.Caller, &n)
		n.Nick = cmp.Or(n.Nick, "nick")
		err := values.checkRights(env.Caller)
		if err == nil {
			err = cmp.Or(values.checkBind(ctx, base), network.Validate(n, parseChannels(join)))
		}
		if err == nil {
			return ""
		}
		return err.Error()
	}
	problem := verdict(c.Values, c.Join)
	if problem == "" {
		return "", nil
	}
	if verdict(c.Values, "") != problem {
		return "join", nil
	}
	// A setting comes after those that it depends on, so the last is the most particular.
	for _, s := range slices.Backward(Settings) {
		if _, given := c.Values[s.Name]; given {
			others := maps.Clone(c.Values)
			delete(others, s.Name)
			if rest := verdict(others, c.Join); rest == "" || rest != problem && verdict(Values{s.Name: c.Values[s.Name]}, "") == problem {
				return s.Name, nil
			}
		}
	}
	return "", nil
}
