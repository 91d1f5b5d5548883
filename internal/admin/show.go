package admin

import (
	"cmp"
	"context"
	"strings"

	"example.com/sluice/internal/textio"
	"example.com/sluice/storage"
)

// ShowNetwork prints a network's settings. Of a password or a file it says only whether there is one.
type ShowNetwork struct {
	NamedNetwork
	JSON bool
}

// Run implements [Command].
func (c ShowNetwork) Run(_ context.Context, env Env) error {
	n, err := c.settings(env)
	if err != nil {
		return err
	}
	if c.JSON {
		fields := map[string]any{"user": n.User, "network": n.Name, "restricted": n.Restricted}
		for _, s := range Settings {
			fields[strings.ReplaceAll(s.Name, "-", "_")] = s.show(&n)
		}
		return textio.EncodeJSON(env.Out, fields)
	}
	rows := [][]string{{"network", n.User + "/" + n.Name}}
	for _, s := range Settings {
		for _, text := range s.texts(&n) {
			rows = append(rows, []string{s.Name, cmp.Or(text, "-")})
		}
	}
	if n.Restricted {
		rows = append(rows, []string{"restricted", "to public addresses"})
	}
	return env.table(rows)
}

// texts returns a setting's value for people to read, as at least one row.
func (s Setting) texts(n *storage.Network) []string {
	switch value := s.show(n).(type) {
	case string:
		return []string{value}
	case []string:
		if len(value) > 0 {
			return value
		}
	case bool:
		if value && s.Kind == Switch {
			return []string{"on"}
		} else if value {
			return []string{"(set)"}
		}
	}
	return []string{""}
}
