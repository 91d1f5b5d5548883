package serve

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"
	"golang.org/x/net/idna"

	"example.com/sluice/internal/config"
	"example.com/sluice/internal/delay"
)

// An authority allows only a few failed attempts an hour, so they are spaced from acmeFirstRetry up to acmeLastRetry.
const (
	acmeFirstRetry = 2 * time.Minute
	acmeLastRetry  = time.Hour
)

var errNoCertificateYet = errors.New("there is no certificate yet")

// An acmeCertificate is got from a certificate authority, and renewed before it expires.
type acmeCertificate struct {
	domain  string
	manager *autocert.Manager
	log     *slog.Logger
	// obtained is closed once there is a certificate.
	obtained chan struct{}
}

func newACMECertificate(c Config, dataDir string, log *slog.Logger) (*acmeCertificate, error) {
	domain, err := idna.Registration.ToASCII(strings.ToLower(strings.TrimSuffix(c.ACME, ".")))
	if _, notAddress := netip.ParseAddr(domain); err != nil || !strings.Contains(domain, ".") || notAddress == nil {
		return nil, config.Invalid(fmt.Errorf("--acme takes this machine's public name, such as irc.example.org, not %q", c.ACME), "acme")
	}
	if c.TLSCert != "" || c.TLSKey != "" {
		return nil, config.Invalid(errors.New("give either --acme or --tls-cert, not both"), "acme")
	}
	// A challenge by HTTP names the port too, unless that is 80.
	policy := func(ctx context.Context, host string) error {
		name, _, _ := strings.Cut(host, ":")
		return autocert.HostWhitelist(domain)(ctx, name)
	}
	return &acmeCertificate{domain: domain, log: log, obtained: make(chan struct{}), manager: &autocert.Manager{
		Prompt: autocert.AcceptTOS, HostPolicy: policy, Email: c.ACMEEmail,
		Cache: autocert.DirCache(filepath.Join(dataDir, "acme")), Client: &acme.Client{DirectoryURL: c.ACMEDirectory},
	}}, nil
}

// current has the manager return its one certificate, whatever name or kind of key a client asks for: many IRC clients give no name.
func (a *acmeCertificate) current() (*tls.Certificate, error) {
	return a.manager.GetCertificate(&tls.ClientHelloInfo{ServerName: a.domain, CipherSuites: []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256}})
}

// get is for a handshake. It never causes an order, or strangers could use up the authority's allowance.
func (a *acmeCertificate) get(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if slices.Equal(hello.SupportedProtos, []string{acme.ALPNProto}) {
		return a.manager.GetCertificate(hello)
	}
	select {
	case <-a.obtained:
		return a.current()
	case <-hello.Context().Done():
		return nil, errNoCertificateYet
	}
}

// challenges answers the authority over plain HTTP, and sends anyone else to HTTPS.
func (a *acmeCertificate) challenges() http.Handler { return a.manager.HTTPHandler(nil) }

// maintain gets the certificate, and then warns each day in which its renewal is overdue.
func (a *acmeCertificate) maintain(ctx context.Context) {
	certificate, err := a.current()
	for retry := acmeFirstRetry; err != nil; retry = min(2*retry, acmeLastRetry) {
		a.log.Error("cannot get a certificate; the name must lead here, to a TLS listener on port 443 or to --acme-http on port 80",
			"domain", a.domain, "err", err, "retry", retry)
		if delay.Sleep(ctx, retry) != nil {
			return
		}
		certificate, err = a.current()
	}
	close(a.obtained)
	a.log.Info("using a certificate", "domain", a.domain, "expires", certificate.Leaf.NotAfter)
	for delay.Sleep(ctx, 24*time.Hour) == nil {
		// The manager renews with a third of the time left, or 30 days, and does not say if that fails.
		if certificate, err = a.current(); err == nil && time.Until(certificate.Leaf.NotAfter) < certificate.Leaf.NotAfter.Sub(certificate.Leaf.NotBefore)/6 {
			a.log.Error("the certificate has not been renewed; check that the authority can still reach this machine", "domain", a.domain, "expires", certificate.Leaf.NotAfter)
		}
	}
}
