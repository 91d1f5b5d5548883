package bouncer

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

// DefaultNick makes a nick of a user's name, which may hold what no server allows.
func DefaultNick(user string) string {
	nick := strings.ReplaceAll(user, ".", "_")
	if nick[0] <= '9' {
		nick = "_" + nick
	}
	return nick
}

// engineSettings checks a network's settings and puts them in the engine's terms.
func (b *Bouncer) engineSettings(n storage.Network, channels []engine.Channel) (engine.Endpoint, engine.Config, error) {
	cfg := engine.Config{
		Nick: n.Nick, Username: n.Username, Realname: n.Realname, Password: n.ServerPassword, Channels: channels,
		Monitor: splitList(n.Monitor), Subscribe: splitList(n.MetadataKeys),
		Caps:    []string{chathistoryCap, eventPlaybackCap, redactionCap},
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
	b.setDialer(&endpoint, n)
	_, keepErr := agesOf(n)
	var tlsErr, proxyErr error
	endpoint.TLS, tlsErr = tlsConfig(n)
	endpoint.Proxy, proxyErr = proxyURL(n)
	return endpoint, cfg, cmp.Or(checkName("network", n.Name), tlsErr, proxyErr, endpoint.Validate(), ValidateBind(n.Bind), throttleErr, checkIdentify(n), cfg.Validate(), checkLogin(n), keepErr)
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
		// Present it even if the server names other authorities: IRC servers go by its fingerprint.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &identity, nil }
	}
	return config, nil
}

func proxyURL(n storage.Network) (string, error) {
	u, err := url.Parse(n.Proxy)
	if err != nil {
		return n.Proxy, nil //nolint:nilerr // the engine says what is wrong, without quoting it
	}
	if _, given := u.User.Password(); given {
		return "", errors.New("the proxy's URL must not hold a password; give it with --proxy-password-stdin")
	}
	if n.ProxyPassword != "" {
		u.User = url.UserPassword(u.User.Username(), n.ProxyPassword)
	}
	return u.String(), nil
}

// IsLoopback reports whether host names this machine alone.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}
