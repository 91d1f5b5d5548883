package admin

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"slices"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

func init() { Register(NetworkCertificate{}) }

// certificateYears is long because services know a certificate by its fingerprint, which renewing would change.
const certificateYears = 30

// NetworkCertificate returns the fingerprints of a network's client certificate, and creates one if there is none.
type NetworkCertificate struct {
	NetworkName
	// Replace creates a new certificate even if there is one.
	Replace bool
}

// Certificate is the result of [NetworkCertificate]. Its fingerprints are in hexadecimal.
type Certificate struct {
	Network string `json:"network"`
	Created bool   `json:"created"`
	// SASLExternal is set if the network is configured to log in with the certificate.
	SASLExternal bool   `json:"sasl_external"`
	SHA512       string `json:"sha512"`
	SHA256       string `json:"sha256"`
	SHA1         string `json:"sha1"`
}

// Run implements [Command].
func (c NetworkCertificate) Run(_ context.Context, env Env) (Certificate, error) {
	n, err := c.load(env)
	if err != nil {
		return Certificate{}, err
	}
	if !slices.ContainsFunc(n.URLs(), usesTLS) {
		return Certificate{}, fmt.Errorf("a client certificate needs TLS, but no server of %s uses it; set one with 'network set %[1]s --url ircs://HOST'", n.Name)
	}
	create := n.TLSIdentity == "" || c.Replace
	if create {
		if n.TLSIdentity, err = newIdentity(n.Nick); err != nil {
			return Certificate{}, err
		}
		if err := env.Bouncer.Networks.Update(n.User, n.Name, func(stored *storage.Network) { stored.TLSIdentity = n.TLSIdentity }, nil); err != nil {
			return Certificate{}, err
		}
	}
	identity, err := tls.X509KeyPair([]byte(n.TLSIdentity), []byte(n.TLSIdentity))
	if err != nil {
		return Certificate{}, err
	}
	der := identity.Certificate[0]
	return Certificate{
		Network: n.Name, Created: create, SASLExternal: n.SASLMechanism == string(engine.External),
		SHA512: fmt.Sprintf("%x", sha512.Sum512(der)), SHA256: fmt.Sprintf("%x", sha256.Sum256(der)), SHA1: fmt.Sprintf("%x", sha1.Sum(der)),
	}, nil
}

func usesTLS(url string) bool {
	address, _ := engine.ParseURL(url)
	return address.Secure
}

// newIdentity returns a self-signed client certificate and its key, in PEM form.
func newIdentity(name string) (string, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", err
	}
	now := time.Now()
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: name},
		NotBefore: now.AddDate(0, 0, -1), // the server's clock may be behind
		NotAfter:  now.AddDate(certificateYears, 0, 0),
		KeyUsage:  x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return "", err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})) + string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})), err
}
