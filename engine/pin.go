package engine

import (
	"cmp"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
)

// A PinError reports a certificate other than the one that [Endpoint.Pin] names.
type PinError struct {
	// Fingerprint is that of the certificate that the server presented.
	Fingerprint string
}

func (e *PinError) Error() string {
	return "the server's certificate is not the pinned one; its SHA-256 is " + e.Fingerprint
}

// Fingerprint returns the value of [Endpoint.Pin] that accepts cert.
func Fingerprint(cert *x509.Certificate) string {
	sum := sha256.Sum256(cert.Raw)
	return hex.EncodeToString(sum[:])
}

// parsePins accepts a fingerprint as OpenSSL and browsers print it, too.
func parsePins(list string) (pins []string, err error) {
	if list == "" {
		return nil, nil
	}
	for pin := range strings.SplitSeq(strings.ToLower(list), ",") {
		sum, err := hex.DecodeString(strings.ReplaceAll(strings.TrimPrefix(strings.TrimSpace(pin), "sha256:"), ":", ""))
		if err != nil || len(sum) != sha256.Size && len(sum) != sha512.Size {
			return nil, errors.New("a pin is the SHA-256 of a certificate, in 64 hexadecimal digits, or its SHA-512")
		}
		pins = append(pins, string(sum))
	}
	return pins, nil
}

// TLSConfig returns the settings with which e connects to host, its pin included.
func (e Endpoint) TLSConfig(host string) *tls.Config {
	config := cmp.Or(e.TLS, &tls.Config{}).Clone()
	config.ServerName = cmp.Or(config.ServerName, host)
	if e.Pin == "" {
		return config
	}
	pins, _ := parsePins(e.Pin)      // it was validated
	config.InsecureSkipVerify = true // the pin is the verification
	config.VerifyConnection = func(state tls.ConnectionState) error {
		leaf := state.PeerCertificates[0]
		short, long := sha256.Sum256(leaf.Raw), sha512.Sum512(leaf.Raw)
		if !slices.Contains(pins, string(short[:])) && !slices.Contains(pins, string(long[:])) {
			return &PinError{Fingerprint(leaf)}
		}
		return nil
	}
	return config
}
