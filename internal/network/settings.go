package network

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/dial"
	"example.com/sluice/internal/network/backfill"
	"example.com/sluice/storage"
)

// DefaultNick turns a user's name into a nick. A name may have dots or start with a digit, and a nick may not.
func DefaultNick(user string) string {
	nick := strings.ReplaceAll(user, ".", "_")
	if nick[0] <= '9' {
		nick = "_" + nick
	}
	return nick
}

// Validate says what is wrong with a network's settings, or with channels that it is to join.
func Validate(settings storage.Network, channels []engine.Channel) error {
	_, _, err := engineSettings(settings, channels)
	return err
}

// engineSettings checks a network's settings and puts them in the engine's terms.
func engineSettings(n storage.Network, channels []engine.Channel) (engine.Endpoint, engine.Config, error) {
	cfg := engine.Config{
		Nick: n.Nick, Username: n.Username, Realname: n.Realname, Password: n.ServerPassword, Channels: channels,
		Monitor: splitList(n.Monitor), Subscribe: splitList(n.MetadataKeys),
		Caps:    []string{backfill.Cap, EventPlaybackCap, RedactionCap},
		Charset: n.Charset, NoMultiline: n.NoMultiline, NoSTS: n.NoSTS,
		OnConnect: n.OnConnect, UserModes: n.UserModes, ClientCertificate: n.TLSIdentity != "",
	}
	if n.Identify != "" {
		cfg.Identify = &engine.Identify{Service: engine.Service(n.Identify), Account: n.IdentifyUser, Password: n.IdentifyPassword}
	}
	if mechanism := engine.Mechanism(n.SASLMechanism); UsesSASL(n) {
		cfg.SASL = &engine.SASL{Mechanism: mechanism, Username: n.SASLUser, Password: n.SASLPassword, Optional: n.SASLOptional}
	}
	if n.MetadataKeys == "none" {
		cfg.Subscribe = []string{}
	}
	throttleErr := cfg.Throttle.UnmarshalText([]byte(cmp.Or(n.Throttle, "auto")))
	endpoint := engine.Endpoint{URL: n.URL, MoreURLs: n.MoreURLs, Passwords: n.ServerPasswords, Pin: n.TLSPin}
	_, keepErr := retentionOf(n, time.Time{})
	var tlsErr, proxyErr error
	endpoint.TLS, tlsErr = tlsConfig(n)
	endpoint.Proxy, proxyErr = proxyURL(n)
	return endpoint, cfg, cmp.Or(accounts.CheckName("network", n.Name), tlsErr, proxyErr, endpoint.Validate(), dial.ValidateBind(n.Bind), throttleErr, checkIdentify(n), cfg.Validate(), checkLogin(n), keepErr)
}

func splitList(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(list, ",")
}

func tlsConfig(n storage.Network) (*tls.Config, error) {
	config := &tls.Config{}
	if n.TLSAuthorities != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(n.TLSAuthorities)) {
			return nil, errors.New("the file given to --tls-ca holds no certificate in PEM form")
		}
	}
	if n.TLSIdentity != "" {
		identity, err := tls.X509KeyPair([]byte(n.TLSIdentity), []byte(n.TLSIdentity))
		if err != nil {
			return nil, fmt.Errorf("the file given to --tls-cert must hold a certificate and its key in PEM form: %w", err)
		}
		// Present the certificate even if the server names other authorities: IRC servers go by its fingerprint.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &identity, nil }
	}
	return config, nil
}

func proxyURL(n storage.Network) (string, error) {
	u, err := url.Parse(n.Proxy)
	if err != nil {
		return n.Proxy, nil //nolint:nilerr // the engine reports a bad URL, without quoting any password in it
	}
	if _, given := u.User.Password(); given {
		return "", errors.New("the proxy's URL must not hold a password; give it with --proxy-password-stdin")
	}
	if n.ProxyPassword != "" {
		u.User = url.UserPassword(u.User.Username(), n.ProxyPassword)
	}
	return u.String(), nil
}

// Monitors reports whether the settings ask to be told when nick comes and goes.
func (n Locked) Monitors(nick string) bool {
	return slices.ContainsFunc(splitList(n.Settings.Monitor), func(other string) bool { return n.Core.State().Equal(other, nick) })
}

// Apply takes settings that have been stored, and joins channels. A running
// network reconnects if its connection's settings differ from old. Receivers stay attached.
func (nw *Network) Apply(old, updated storage.Network, channels []engine.Channel) (err error) {
	if nw.ctx != nil {
		err = nw.reconfigure(old, updated, channels)
	}
	nw.Do(func(n Locked) {
		n.Settings = updated
		n.presence.Update(presenceOwner(n.withCore()))
		nw.env.Changed(n)
		err = cmp.Or(err, n.Core.Join(channels...))
	})
	return err
}

func (nw *Network) reconfigure(old, updated storage.Network, channels []engine.Channel) error {
	endpoint, cfg, err := engineSettings(updated, channels)
	if err != nil {
		return err
	}
	if updated.Disabled && !old.Disabled {
		nw.client.Disconnect()
		nw.Do(func(n Locked) {
			n.health.fault = ""
			n.Notices.list.ClearNetworkFaults(bot{n})
		})
	}
	var halted bool
	nw.Do(func(n Locked) {
		if halted = n.halted != nil; halted {
			n.halted, n.health.fault = nil, ""
		}
	})
	switch {
	case halted, !reflect.DeepEqual(connectionOf(updated), connectionOf(old)):
		nw.setDialer(&endpoint, updated)
		nw.Do(func(n Locked) { n.recorder.maskOnConnect(updated) })
		err = errors.Join(nw.setCapture(updated), nw.client.Reconfigure(endpoint, cfg))
	case updated.UserModes != old.UserModes:
		nw.Do(func(n Locked) { err = n.Core.Configure(cfg) })
	}
	if (old.Disabled || halted) && !updated.Disabled {
		nw.client.Reconnect()
	}
	return err
}

// connectionOf leaves out the settings that apply without a new connection.
func connectionOf(n storage.Network) storage.Network {
	n.Keep, n.KeepMembership, n.UserModes, n.NoAutoAway, n.Disabled = "", "", "", false, false
	return n
}

// saveSetting stores what the user has changed from a device, without making the network wait for the disk.
func (n Locked) saveSetting(change func(*storage.Network)) {
	change(&n.Settings)
	n.Network.env.Changed(n)
	nw := n.Network
	nw.saves.Add(func() {
		err := nw.env.Store.UpdateNetwork(nw.ID, func(settings *storage.Network) error {
			change(settings)
			return Validate(*settings, nil)
		})
		if err != nil {
			nw.Log.Warn("cannot save a setting", "err", err)
			nw.Do(func(n Locked) {
				bot{n}.Tell("", "Your change is not saved, and lasts only until the bouncer restarts: "+err.Error())
			})
		}
	})
}
