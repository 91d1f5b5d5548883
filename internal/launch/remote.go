package launch

import (
	"cmp"
	"context"
	"errors"
	"os/user"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/internal/dial"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/tui"
)

// remote runs the client on the bouncer or server at config.URL. It calls password only if there is a user to log in as.
func remote(ctx context.Context, config Config, password func() (string, error)) error {
	endpoint := engine.Endpoint{URL: config.URL, Pin: config.TLSPin}
	if err := endpoint.Validate(); err != nil {
		return err
	}
	address, _ := engine.ParseURL(config.URL)
	var secret string
	if config.User != "" {
		if !address.Secure && !dial.IsLoopback(address.Host) {
			return errors.New("the password would be sent without TLS; use ircs:// or wss://")
		}
		var err error
		if secret, err = password(); err != nil {
			return err
		}
	}
	connect := func(network string) (engine.Endpoint, engine.Config) {
		cfg := engine.Config{Nick: cmp.Or(config.Nick, defaultNick(config.User))}
		if config.User != "" {
			cfg.SASL = &engine.SASL{Username: loginName(config.User, network), Password: secret}
		}
		return endpoint, cfg
	}
	_, cfg := connect("")
	if err := cfg.Validate(); err != nil {
		return err
	}
	return resume(ctx, config.User+" "+config.URL, tui.Options{Name: address.Host, Connect: connect, AllAvatars: config.Avatars, Settings: config.Settings})
}

// defaultNick returns the user in a login such as bo/libera@laptop, or without a login the system's user.
func defaultNick(login string) string {
	if u, err := user.Current(); login == "" && err == nil {
		login = u.Username
	}
	words := strings.FieldsFunc(login, func(r rune) bool { return r == '/' || r == '@' })
	return network.DefaultNick(append(words, "guest")[0])
}
