package admin

import (
	"bytes"
	"context"
	"strings"

	"example.com/sluice/internal/textio"
)

func init() { Register(ShowNetwork{}) }

// ShowNetwork returns a network's settings without its secrets.
type ShowNetwork struct {
	NetworkName
}

// NetworkSettings is the result of [ShowNetwork].
type NetworkSettings struct {
	NetworkName
	// Restricted is set if the network may connect only to public addresses.
	Restricted bool
	// Values has one entry for each of [Settings], in the same order.
	Values []SettingValue
}

// Run implements [Command].
func (c ShowNetwork) Run(_ context.Context, env Env) (NetworkSettings, error) {
	n, err := c.load(env.orFirstAdmin())
	shown := NetworkSettings{NetworkName: NetworkName{n.User, n.Name}, Restricted: n.Restricted}
	for _, s := range Settings {
		value := s.show(&n)
		value.Name, value.Kind = s.Name, s.Kind
		shown.Values = append(shown.Values, value)
	}
	return shown, err
}

// MarshalJSON returns one flat object with a field for each setting.
func (n NetworkSettings) MarshalJSON() ([]byte, error) {
	fields := map[string]any{"user": n.User, "network": n.Name, "restricted": n.Restricted}
	for _, value := range n.Values {
		switch name := strings.ReplaceAll(value.Name, "-", "_"); value.Kind {
		case Text:
			fields[name] = value.Text
		case List:
			fields[name] = value.List
		default:
			fields[name] = value.On
		}
	}
	var out bytes.Buffer
	err := textio.EncodeJSON(&out, fields)
	return out.Bytes(), err
}
