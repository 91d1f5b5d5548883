package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/acme"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/config"
)

// listeners are the addresses that a bouncer has bound.
type listeners struct {
	// bound has those of --listen, with their real ports.
	bound []*url.URL
	// public is where others reach the pages and uploads, and webClient where they reach that. Each is nil if there is none.
	public, webClient *url.URL
	// router serves the http and https listeners.
	router *http.ServeMux

	options bouncer.ListenOptions
	// name is this machine's, as its certificate has it, or "".
	name string
	acme *acmeCertificate
}

// listen binds every address. The bouncer accepts on them once it has started.
func listen(b *bouncer.Bouncer, opts Options) (*listeners, error) {
	l := &listeners{router: http.NewServeMux()}
	l.options = bouncer.ListenOptions{AllowPlaintext: opts.AllowPlaintext, Origins: slices.Clone(opts.Origins), Router: l.router}
	if err := cmp.Or(l.setPublicURL(opts.PublicURL), l.setCertificate(opts)); err != nil {
		return nil, err
	}
	if l.public != nil {
		// A reverse proxy may not pass the Host header on.
		l.options.Origins = append(l.options.Origins, l.public.Host)
	}
	for _, address := range opts.Listen {
		u, err := b.Listen(address, l.options)
		if err != nil {
			return nil, config.Invalid(err, "listen")
		}
		l.bound = append(l.bound, u)
	}
	pages := l.first("https", "http")
	if pages == nil && l.public != nil {
		return nil, config.Invalid(errors.New("--public-url needs an https:// or http:// address in --listen"), "public-url")
	} else if pages != nil && l.public == nil {
		l.public = l.advertised(pages)
	}
	l.router.Handle("GET "+socketPath, b.WebSocketHandler(l.options.Origins))
	return l, cmp.Or(l.serveChallenges(b, opts), l.serveWebClient(b, opts, pages))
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

func (l *listeners) setCertificate(opts Options) (err error) {
	switch {
	case opts.ACME != "":
		if l.acme, err = newACMECertificate(opts.Config, opts.DataDir, opts.Log); err == nil {
			l.name, l.options.Certificate, l.options.ChallengeProtocol = l.acme.domain, l.acme.get, acme.ALPNProto
		}
	case opts.TLSCert != "" || opts.TLSKey != "":
		var files *certificate
		if files, err = loadCertificate(opts.Config, opts.Log); err == nil {
			l.name, l.options.Certificate = files.name(), files.get
		}
	}
	return err
}

// first returns the first listener of the first of schemes that has one, or nil.
func (l *listeners) first(schemes ...string) *url.URL {
	for _, scheme := range schemes {
		if i := slices.IndexFunc(l.bound, func(u *url.URL) bool { return u.Scheme == scheme }); i >= 0 {
			return l.bound[i]
		}
	}
	return nil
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
	for _, u := range l.bound {
		if u.Scheme != "unix" && !strings.HasPrefix(u.Scheme, "http") {
			addresses = append(addresses, l.advertised(u))
		}
	}
	if l.public != nil {
		addresses = append(addresses, &url.URL{Scheme: strings.Replace(l.public.Scheme, "http", "ws", 1), Host: l.public.Host, Path: socketPath})
	}
	return addresses
}

func (l *listeners) serveChallenges(b *bouncer.Bouncer, opts Options) error {
	switch {
	case l.acme == nil && opts.ACMEHTTP != "":
		return config.Invalid(errors.New("--acme-http needs --acme"), "acme-http")
	case l.acme != nil && l.first("https", "ircs", "wss") == nil:
		return config.Invalid(errors.New("--acme needs an https://, ircs:// or wss:// address in --listen"), "acme")
	case opts.ACMEHTTP == "":
		return nil
	}
	_, err := b.Listen("http://"+opts.ACMEHTTP, bouncer.ListenOptions{AllowPlaintext: true, Router: l.acme.challenges()})
	return config.Invalid(err, "acme-http")
}

// serveWebClient gives the browser client a port of its own. That makes it another
// origin than the pages, so browsers keep its scripts from reading or submitting them.
func (l *listeners) serveWebClient(b *bouncer.Bouncer, opts Options, pages *url.URL) error {
	address := opts.WebClientListen
	switch {
	case opts.WebClient == "" && address != "":
		return config.Invalid(errors.New("--web-client-listen needs --web-client"), "web-client-listen")
	case opts.WebClient == "":
		return nil
	case address == "" && pages == nil:
		return config.Invalid(errors.New("--web-client needs an https:// or http:// address in --listen or --web-client-listen"), "web-client")
	case address == "":
		address = besides(pages, opts.Listen[slices.Index(l.bound, pages)])
	case !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://"):
		return config.Invalid(fmt.Errorf("the web client listens at https:// or http://HOST:PORT, not %q", address), "web-client-listen")
	}
	files, err := webClientFiles(opts.WebClient)
	if err != nil {
		return config.Invalid(err, "web-client")
	}
	router, options := http.NewServeMux(), l.options
	router.Handle("GET "+socketPath, b.WebSocketHandler(opts.Origins))
	router.Handle("GET /", files)
	options.Router = router
	bound, err := b.Listen(address, options)
	if err != nil {
		return config.Invalid(fmt.Errorf("for the web client, whose address --web-client-listen sets: %w", err), "web-client-listen")
	}
	l.webClient = l.advertised(bound)
	return nil
}

// besides returns the default address of the web client, from that of the pages as it was bound and as it was given.
func besides(pages *url.URL, given string) string {
	port, _ := strconv.Atoi(pages.Port())
	switch {
	case strings.HasSuffix(given, ":0"):
		port = 0
	case port == 443, port == 80:
		port += 8000
	default:
		port++
	}
	return pages.Scheme + "://" + net.JoinHostPort(pages.Hostname(), strconv.Itoa(port))
}
