package bouncer

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"unicode/utf8"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

// AddNetwork stores a network and connects to it. n.User must be a stored name.
func (b *Bouncer) AddNetwork(n storage.Network, channels []engine.Channel) error {
	n.Name, n.Nick = canonicalName(n.Name), cmp.Or(n.Nick, defaultNick(n.User))
	if _, _, err := b.engineSettings(n, channels); err != nil {
		return err
	}
	stored := make([]storage.Channel, len(channels))
	for i, c := range channels {
		stored[i] = storage.Channel(c)
	}
	b.admin.Lock()
	defer b.admin.Unlock()
	var err error
	if n.ID, err = b.store.AddNetwork(n, stored); errors.Is(err, storage.ErrExists) {
		return fmt.Errorf("%w; to change it, use 'network set'", err)
	} else if err != nil || !b.serving() {
		return err
	}
	return b.startNetwork(n)
}

// UpdateNetwork changes a network's settings and adds channels to it. A running
// network reconnects if its settings differ. change must leave the name alone.
func (b *Bouncer) UpdateNetwork(user, name string, change func(*storage.Network), channels []engine.Channel) error {
	b.admin.Lock()
	defer b.admin.Unlock()
	old, err := b.storedNetwork(user, name)
	if err != nil {
		return err
	}
	var endpoint engine.Endpoint
	var cfg engine.Config
	var changed bool
	err = b.store.UpdateNetwork(old.ID, func(n *storage.Network) error {
		change(n)
		changed = *n != old
		endpoint, cfg, err = b.engineSettings(*n, channels)
		return err
	})
	if err != nil {
		return err
	}
	n := b.network(user, old.Name)
	if n == nil {
		return b.addChannelsOffline(old, channels)
	}
	n.client.Do(func(core *engine.Core) { err = core.Join(channels...) })
	if err == nil && changed {
		err = n.client.Reconfigure(endpoint, cfg)
	}
	return err
}

// addChannelsOffline has an engine that never connects merge channels with those stored.
func (b *Bouncer) addChannelsOffline(settings storage.Network, channels []engine.Channel) error {
	n, err := b.newNetwork(settings)
	if err == nil {
		n.client.Do(func(core *engine.Core) { err = core.Join(channels...) })
	}
	return err
}

// RemoveNetwork deletes a network with all its data, and ends its connections.
func (b *Bouncer) RemoveNetwork(user, name string) error {
	b.admin.Lock()
	defer b.admin.Unlock()
	stored, err := b.storedNetwork(user, name)
	if err != nil {
		return err
	}
	if n := b.network(user, stored.Name); n != nil {
		b.stopNetwork(n, "The network was removed")
	}
	return b.store.RemoveNetwork(stored.ID)
}

func (b *Bouncer) storedNetwork(user, name string) (storage.Network, error) {
	networks, err := b.store.Networks(user)
	for _, n := range networks {
		if n.Name == canonicalName(name) {
			return n, nil
		}
	}
	return storage.Network{}, cmp.Or(err, fmt.Errorf("%s has no network %q; see 'network list'", user, name))
}

// defaultNick makes a nick of a user's name, which may hold what no server allows.
func defaultNick(user string) string {
	nick := strings.ReplaceAll(user, ".", "_")
	if nick[0] <= '9' {
		nick = "_" + nick
	}
	return nick
}

// engineSettings checks a network's settings and puts them in the engine's terms.
func (b *Bouncer) engineSettings(n storage.Network, channels []engine.Channel) (engine.Endpoint, engine.Config, error) {
	endpoint, endpointErr := endpointOf(n)
	endpoint.Dial = b.dial
	cfg := engine.Config{Nick: n.Nick, Username: n.Username, Realname: n.Realname, Password: n.ServerPassword, Channels: channels}
	if n.SASLUser != "" {
		cfg.SASL = &engine.SASL{Username: n.SASLUser, Password: n.SASLPassword, Optional: n.SASLOptional}
	}
	switch n.MetadataKeys {
	case "":
	case "none":
		cfg.Subscribe = []string{}
	default:
		cfg.Subscribe = strings.Split(n.MetadataKeys, ",")
	}
	throttleErr := cfg.Throttle.UnmarshalText([]byte(cmp.Or(n.Throttle, "auto")))
	return endpoint, cfg, cmp.Or(checkName("network", n.Name), endpointErr, throttleErr, cfg.Validate(), checkLogin(n))
}

func checkLogin(n storage.Network) error {
	switch {
	case !utf8.ValidString(n.Nick + n.Username + n.Realname + n.ServerPassword + n.SASLUser + n.SASLPassword):
		return errors.New("names and passwords must be UTF-8")
	case n.SASLUser != "" && n.SASLPassword == "":
		return errors.New("a SASL login needs a password; give it with --sasl-password-stdin")
	}
	return nil
}

func endpointOf(n storage.Network) (engine.Endpoint, error) {
	endpoint := engine.Endpoint{URL: n.URL}
	address, err := engine.ParseURL(n.URL)
	if err != nil {
		return endpoint, err
	}
	hasPassword := n.ServerPassword != "" || n.SASLPassword != ""
	if hasPassword && !address.Secure && !isLoopback(address.Host) && !n.PlainPasswords {
		return endpoint, errors.New("irc:// would show the password to the whole path; use ircs://, or add --plain-passwords")
	}
	if n.TLSAuthorities != "" {
		endpoint.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
		if !endpoint.TLS.RootCAs.AppendCertsFromPEM([]byte(n.TLSAuthorities)) {
			return endpoint, errors.New("the file given to --tls-ca holds no certificate in PEM form")
		}
	}
	return endpoint, nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}
