package chat

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/internal/textio"
)

// A tlsError says why a handshake failed and what to do, in the same words at each attempt. Trying again will not help.
type tlsError string

func (e tlsError) Error() string { return string(e) }

// explainTLS returns a [tlsError] if err is a failed handshake, and otherwise err.
func explainTLS(err error) error {
	if e, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		leaf := e.UnverifiedCertificates[0]
		return tlsError("the server's certificate " + certificateFault(leaf, e.Err) + ". If you know this SHA-256 fingerprint to be right, add --tls-pin " + engine.Fingerprint(leaf))
	}
	if e, ok := errors.AsType[*engine.PinError](err); ok {
		return tlsError("the server's certificate is not the pinned one. If you know that it was replaced by one with this SHA-256 fingerprint, give --tls-pin " + e.Fingerprint)
	}
	if errors.As(err, new(tls.RecordHeaderError)) {
		return tlsError("that port does not speak TLS. Give the server's TLS port, which is usually 6697, or use irc:// for plain text")
	}
	return err
}

// explainSilence is for a plain connection that has ended before the server's first line.
// A server that throttles us may do that too, so it is worth trying again.
func explainSilence(err error) error {
	if errors.Is(err, engine.ErrClosed) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) {
		return errors.New("the server hung up at once; if that is its TLS port, use ircs://")
	}
	return err
}

func certificateFault(leaf *x509.Certificate, err error) string {
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	name, wrongName := errors.AsType[x509.HostnameError](err)
	switch expired := isInvalid && invalid.Reason == x509.Expired; {
	case expired && time.Now().Before(invalid.Cert.NotBefore):
		return "is not valid until " + invalid.Cert.NotBefore.Format(time.DateOnly) + ", by this machine's clock"
	case expired:
		return "expired on " + invalid.Cert.NotAfter.Format(time.DateOnly)
	// Go checks the name first, but the right name would not make such a certificate trusted.
	case leaf.CheckSignature(leaf.SignatureAlgorithm, leaf.RawTBSCertificate, leaf.Signature) == nil:
		return "is self-signed"
	case wrongName && len(leaf.DNSNames) > 0:
		return fmt.Sprintf("is for %.200s, not %s", textio.Escape(strings.Join(leaf.DNSNames, ", ")), name.Host)
	case wrongName:
		return "is not for " + name.Host
	default:
		return "is not from an authority that this machine trusts"
	}
}
