package rig

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// A Pebble is a certificate authority on loopback, for which every name leads to 127.0.0.1.
type Pebble struct {
	// Directory is its ACME URL, and CAFile has the certificate of that server.
	Directory, CAFile string
	// TLSPort and HTTPPort are where it checks a name, in place of 443 and 80.
	TLSPort, HTTPPort string

	tb    testing.TB
	roots *x509.CertPool
}

// StartPebble starts an authority whose certificates last for lifetime.
func StartPebble(tb testing.TB, lifetime time.Duration) *Pebble {
	tb.Helper()
	program, dnsProgram, identity := locate(tb, "pebble", true), locate(tb, "pebble-challtestsrv", true), NewIdentity(tb)
	p := &Pebble{CAFile: identity.File, tb: tb, roots: x509.NewCertPool()}
	var api, management, dns, dnsManagement string
	choosePorts(tb, &api, &management, &dns, &dnsManagement, &p.TLSPort, &p.HTTPPort)
	start(tb, exec.CommandContext(context.Background(), dnsProgram, "-dns01", "127.0.0.1:"+dns, "-management", "127.0.0.1:"+dnsManagement,
		"-defaultIPv6", "", "-http01", "", "-https01", "", "-tlsalpn01", "")).awaitListener("127.0.0.1:" + dnsManagement)

	config := filepath.Join(tb.TempDir(), "pebble.json")
	writeFile(tb, config, fmt.Appendf(nil, `{"pebble": {"listenAddress": "127.0.0.1:%s", "managementListenAddress": "127.0.0.1:%s",
		"certificate": %q, "privateKey": %[3]q, "tlsPort": %s, "httpPort": %s, "certificateValidityPeriod": %d}}`,
		api, management, identity.File, p.TLSPort, p.HTTPPort, int(lifetime.Seconds())))
	cmd := exec.CommandContext(context.Background(), program, "-config", config, "-dnsserver", "127.0.0.1:"+dns)
	cmd.Env = append(os.Environ(), "PEBBLE_VA_NOSLEEP=1", "PEBBLE_WFE_NONCEREJECT=0")
	server := start(tb, cmd)
	server.awaitListener("127.0.0.1:" + api)
	server.awaitListener("127.0.0.1:" + management)
	p.Directory = "https://127.0.0.1:" + api + "/dir"

	response, err := HTTPClient(tb, identity).Get("https://127.0.0.1:" + management + "/roots/0")
	if err != nil {
		tb.Fatal(err)
	}
	defer response.Body.Close()
	if root, err := io.ReadAll(response.Body); err != nil || !p.roots.AppendCertsFromPEM(root) {
		tb.Fatalf("no root in %q: %v", root, err)
	}
	return p
}

// HTTPClient returns a client that trusts server, unless that is the zero Identity, and follows no redirect.
func HTTPClient(tb testing.TB, server Identity) *http.Client {
	tb.Helper()
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	if server != (Identity{}) {
		config.RootCAs.AddCert(server.load(tb).Leaf)
	}
	transport := &http.Transport{TLSClientConfig: config}
	tb.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport, Timeout: patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// AwaitCertificate waits until addr presents a certificate of this authority's for
// name, other than old, which may be nil. Like many IRC clients, it sends no name.
func (p *Pebble) AwaitCertificate(addr, name string, old *x509.Certificate) (leaf *x509.Certificate) {
	p.tb.Helper()
	verify := func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{DNSName: name, Roots: p.roots, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates {
			options.Intermediates.AddCert(certificate)
		}
		leaf = state.PeerCertificates[0]
		_, err := leaf.Verify(options)
		return err
	}
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: patience}, Config: &tls.Config{InsecureSkipVerify: true, VerifyConnection: verify}}
	var err error
	if !poll(func() bool {
		var conn net.Conn
		if conn, err = dialer.DialContext(p.tb.Context(), "tcp", addr); err == nil {
			_ = conn.Close() // Nothing was sent.
		}
		return err == nil && !leaf.Equal(old)
	}) {
		p.tb.Fatalf("waiting for a new certificate at %s: %v", addr, err)
	}
	return leaf
}
