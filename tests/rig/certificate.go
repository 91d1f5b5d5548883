package rig

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// HiddenHost is a name that the servers' certificates are valid for, and that
// only a [SOCKS] proxy can resolve.
const HiddenHost = "irc.sluice.invalid"

// An Identity is a client certificate.
type Identity struct {
	File        string // holds the certificate and its key
	Fingerprint string // the certificate's SHA-256, in hexadecimal
}

// NewIdentity returns an Identity that no server knows.
func NewIdentity(tb testing.TB) Identity {
	tb.Helper()
	cert := newCertificate(tb)
	file := filepath.Join(tb.TempDir(), "identity.pem")
	writeFile(tb, file, slices.Concat(cert.public, cert.private))
	return Identity{file, cert.fingerprint}
}

type certificate struct {
	public, private []byte // in PEM form
	fingerprint     string
}

// newCertificate makes a throwaway certificate for 127.0.0.1 and HiddenHost
// that is its own authority.
func newCertificate(tb testing.TB) certificate {
	tb.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		tb.Fatal(err)
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "Test server"},
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1)},
		DNSNames:              []string{HiddenHost},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().AddDate(1, 0, 0),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	certDER, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(certErr, keyErr); err != nil {
		tb.Fatal(err)
	}
	return certificate{
		public:      pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}),
		private:     pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}),
		fingerprint: fmt.Sprintf("%x", sha256.Sum256(certDER)),
	}
}

func (id Identity) load(tb testing.TB) tls.Certificate {
	tb.Helper()
	pair, err := tls.LoadX509KeyPair(id.File, id.File)
	if err != nil {
		tb.Fatal(err)
	}
	return pair
}

// Install writes the certificate and its key to path.
func (id Identity) Install(tb testing.TB, path string) {
	tb.Helper()
	data, err := os.ReadFile(id.File)
	if err != nil {
		tb.Fatal(err)
	}
	writeFile(tb, path, data)
}
