package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/acme"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/config"
	"example.com/sluice/internal/transport"
)

// listeners are the addresses that a bouncer has bound.
type listeners struct {
	bouncer *bouncer.Bouncer
	// public is where others reach the pages and uploads, and webClient where they reach that. Each is nil if there is none.
	public, webClient *url.URL
	// router serves the http and https listeners.
	router *http.ServeMux
	acme   *acmeCertificate
	// webClientListener is nil if there is no web client.
	webClientListener *bouncer.Listener

	// mu guards what a reload changes.
	mu sync.Mutex
	// bound has the listeners of --listen, in its order.
	bound []boundListener
	// name is this machine's, as its certificate has it, or "".
	name string
}

// A boundListener is a listener with its address as it was given.
type boundListener struct {
	*bouncer.Listener
	given string
}

// listen binds every address. The bouncer accepts on them once it has started.
func listen(b *bouncer.Bouncer, opts Options) (l *listeners, err error) {
	l = &listeners{bouncer: b, router: http.NewServeMux()}
	if err := l.setPublicURL(opts.PublicURL); err != nil {
		return nil, err
	}
	if opts.ACME != "" {
		if l.acme, err = newACMECertificate(opts.Config, opts.DataDir, opts.Log); err != nil {
			return nil, err
		}
	}
	options, err := l.update(opts.Config, opts.Log)
	if err != nil {
		return nil, err
	}
	pages, hasPages := l.first("https", "http")
	if !hasPages && l.public != nil {
		return nil, config.Invalid(errors.New("--public-url needs an https:// or http:// address in --listen"), "public-url")
	} else if hasPages && l.public == nil {
		l.public = l.advertised(pages.URL)
	}
	l.router.Handle("GET "+socketPath, b.Acceptor.WebSocketHandler())
	l.router.Handle("GET "+healthPath, healthHandler(b))
	return l, cmp.Or(l.serveChallenges(opts), l.serveWebClient(opts, options))
}

// options returns those that c gives each listener, and the name in their certificate.
func (l *listeners) options(c Config, log *slog.Logger) (options bouncer.ListenOptions, name string, err error) {
	options = bouncer.ListenOptions{AllowPlaintext: c.AllowPlaintext, Origins: slices.Clone(c.Origins), Router: l.router}
	if l.public != nil {
		options.Origins = append(options.Origins, l.public.Host) // a reverse proxy may not pass the Host header on
	}
	if options.Proxies, err = transport.ParseProxies(c.TrustedProxies); err != nil {
		return options, "", config.Invalid(err, "trusted-proxy")
	}
	switch {
	case l.acme != nil:
		name, options.Certificate, options.ChallengeProtocol = l.acme.domain, l.acme.get, acme.ALPNProto
	case c.TLSCert != "" || c.TLSKey != "":
		files, err := loadCertificate(c, log)
		if err != nil {
			return options, "", config.Invalid(err, "tls-cert")
		}
		name, options.Certificate = files.name(), files.get
	}
	return options, name, nil
}

// update makes the listeners those of c, and keeps the sockets of those that stay. If it fails, nothing has changed.
func (l *listeners) update(c Config, log *slog.Logger) (bouncer.ListenOptions, error) {
	options, name, err := l.options(c, log)
	if err != nil {
		return options, err
	}
	if l.webClientListener != nil {
		if err := options.Check(l.webClientListener.URL.String()); err != nil {
			return options, config.Invalid(err, "web-client")
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	var next []boundListener
	closeAll := func(these, except []boundListener) {
		for _, listener := range these {
			if !slices.Contains(except, listener) {
				_ = listener.Close() // it has nothing to write
			}
		}
	}
	for _, address := range c.Listen {
		listener, err := boundListener{given: address}, options.Check(address)
		if i := slices.IndexFunc(l.bound, func(old boundListener) bool { return old.given == address && !slices.Contains(next, old) }); i >= 0 {
			listener = l.bound[i]
		} else if err == nil {
			listener.Listener, err = l.bouncer.Acceptor.Listen(address, options)
		}
		if err != nil {
			closeAll(next, l.bound)
			return options, config.Invalid(err, "listen")
		}
		next = append(next, listener)
	}
	closeAll(l.bound, next)
	l.bound, l.name = next, name
	for _, listener := range next {
		listener.SetOptions(options)
	}
	if l.webClientListener != nil {
		l.webClientListener.SetOptions(options)
	}
	return options, nil
}

const socketPath = "/socket"

// start begins what needs the listeners to be accepting.
func (l *listeners) start(ctx context.Context) {
	if l.acme != nil {
		go l.acme.maintain(ctx)
	}
}

func (l *listeners) setPublicURL(text string) error {
	if text == "" {
		return nil
	}
	u, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.User != nil || u.Path+u.RawQuery+u.Fragment != "" {
		return config.Invalid(fmt.Errorf("the public URL is a scheme and a host with no path, such as https://irc.example.org, not %q", text), "public-url")
	}
	l.public = u
	return nil
}

// first returns the first listener of the first of schemes that has one.
func (l *listeners) first(schemes ...string) (boundListener, bool) {
	for _, scheme := range schemes {
		if i := slices.IndexFunc(l.bound, func(listener boundListener) bool { return listener.URL.Scheme == scheme }); i >= 0 {
			return l.bound[i], true
		}
	}
	return boundListener{}, false
}

// advertised returns a listener's address as others should write it.
func (l *listeners) advertised(bound *url.URL) *url.URL {
	host := bound.Hostname()
	address, _ := netip.ParseAddr(host)
	switch secure := strings.HasSuffix(bound.Scheme, "s") && bound.Scheme != "ws"; {
	case l.name != "" && (address.IsUnspecified() || secure && (l.acme != nil || !address.IsLoopback())):
		host = l.name
	case address.IsUnspecified() && l.public != nil:
		host = l.public.Hostname()
	case address.IsUnspecified():
		host, _ = os.Hostname()
	}
	u := &url.URL{Scheme: bound.Scheme, Host: net.JoinHostPort(cmp.Or(host, "localhost"), bound.Port())}
	if implied := map[string]string{"https": "443", "http": "80"}[u.Scheme]; implied != "" {
		u.Host = strings.TrimSuffix(u.Host, ":"+implied)
	}
	return u
}

// clientAddresses returns the addresses at which IRC clients can connect.
func (l *listeners) clientAddresses() (addresses []*url.URL) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, listener := range l.bound {
		if u := listener.URL; u.Scheme != "unix" && !strings.HasPrefix(u.Scheme, "http") {
			addresses = append(addresses, l.advertised(u))
		}
	}
	if l.public != nil {
		addresses = append(addresses, &url.URL{Scheme: strings.Replace(l.public.Scheme, "http", "ws", 1), Host: l.public.Host, Path: socketPath})
	}
	return addresses
}

func (l *listeners) serveChallenges(opts Options) error {
	switch _, hasTLS := l.first("https", "ircs", "wss"); {
	case l.acme == nil && opts.ACMEHTTP != "":
		return config.Invalid(errors.New("--acme-http needs --acme"), "acme-http")
	case l.acme != nil && !hasTLS:
		return config.Invalid(errors.New("--acme needs an https://, ircs:// or wss:// address in --listen"), "acme")
	case opts.ACMEHTTP == "":
		return nil
	}
	_, err := l.bouncer.Acceptor.Listen("http://"+opts.ACMEHTTP, bouncer.ListenOptions{AllowPlaintext: true, Router: l.acme.challenges()})
	return config.Invalid(err, "acme-http")
}
