package chat

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/sluice/engine"
)

func TestEachFaultOfACertificateIsNamed(t *testing.T) {
	_, authorityKey, _ := ed25519.GenerateKey(nil)
	_, key, _ := ed25519.GenerateKey(nil)
	year := func(y int) time.Time { return time.Date(y, 1, 1, 0, 0, 0, 0, time.UTC) }
	for _, c := range []struct {
		want, name string
		from, to   int
		signer     ed25519.PrivateKey
	}{
		{"is self-signed", "other.test", 2000, 2200, key},
		{"is not from an authority", "irc.test", 2000, 2200, authorityKey},
		{"is for other.test, not irc.test", "other.test", 2000, 2200, authorityKey},
		{"expired on 2001-01-01", "irc.test", 2000, 2001, authorityKey},
		{"is not valid until 2199-01-01", "irc.test", 2199, 2200, authorityKey},
	} {
		template := &x509.Certificate{DNSNames: []string{c.name}, NotBefore: year(c.from), NotAfter: year(c.to)}
		der, err := x509.CreateCertificate(rand.Reader, template, &x509.Certificate{Subject: pkix.Name{CommonName: "issuer"}}, key.Public(), c.signer)
		if err != nil {
			t.Fatal(err)
		}
		leaf, err := x509.ParseCertificate(der)
		if err != nil {
			t.Fatal(err)
		}
		_, err = leaf.Verify(x509.VerifyOptions{DNSName: "irc.test", Roots: x509.NewCertPool()})
		got := explainTLS(fmt.Errorf("dial: %w", &tls.CertificateVerificationError{UnverifiedCertificates: []*x509.Certificate{leaf}, Err: err})).Error()
		if !strings.Contains(got, c.want) || !strings.HasSuffix(got, "--tls-pin "+engine.Fingerprint(leaf)) {
			t.Errorf("got %q, want %q and the flag", got, c.want)
		}
	}
}
