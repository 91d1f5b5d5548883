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

// certificateYears is long since services know a certificate by its fingerprint, which a renewal would change.
const certificateYears = 30

// NetworkCertificate prints the fingerprints of a network's client certificate, and makes one if there is none.
type NetworkCertificate struct {
	NamedNetwork
	// Replace makes a new one in any case.
	Replace bool
}

// Run implements [Command].
func (c NetworkCertificate) Run(_ context.Context, env Env) error {
	n, err := c.settings(env)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(n.URLs(), usesTLS) {
		return fmt.Errorf("a client certificate needs TLS, which no server of %s has; give one with 'network set %[1]s --url ircs://HOST'", n.Name)
	}
	made := n.TLSIdentity == "" || c.Replace
	if made {
		if n.TLSIdentity, err = newIdentity(n.Nick); err != nil {
			return err
		}
		if err := env.Bouncer.UpdateNetwork(n.User, n.Name, func(stored *storage.Network) { stored.TLSIdentity = n.TLSIdentity }, nil); err != nil {
			return err
		}
	}
	identity, err := tls.X509KeyPair([]byte(n.TLSIdentity), []byte(n.TLSIdentity))
	if err != nil {
		return err
	}
	heading := "The client certificate of " + n.Name + " has these fingerprints:"
	if made {
		heading = "Made a client certificate for " + n.Name + ", which is presented from now on. Its fingerprints:"
	}
	der := identity.Certificate[0]
	return env.printf(`%s
  SHA-512 (Libera.Chat uses this): %x
  SHA-256: %x
  SHA-1 (OFTC uses this): %x
While you are logged in to your account, give NickServ the one that the network uses. On Libera.Chat:
  /msg NickServ CERT ADD %[2]x
On OFTC:
  /msg NickServ CERT ADD %[4]x
%s`, heading, sha512.Sum512(der), sha256.Sum256(der), sha1.Sum(der), stepAfterCertificate(n, made))
}

func stepAfterCertificate(n storage.Network, made bool) string {
	set := "'network set " + n.Name
	switch {
	case n.SASLMechanism != string(engine.External):
		return "Then log in by it with " + set + " --sasl-mechanism external'. Where there is no SASL, as on OFTC, 'network reconnect " + n.Name + "' is enough."
	case made:
		return "The login by certificate fails until then. To get in meanwhile, use " + set + " --sasl-mechanism plain --sasl-user ACCOUNT', and afterwards --sasl-mechanism external."
	default:
		return "The network already logs in by this certificate."
	}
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
