package bouncer

import (
	"crypto/tls"
	"errors"
	"net"

	"example.com/sluice/engine"
)

// describeFault names why a connection ended and, where there is one, the
// remedy. It leaves out what differs between attempts, such as the local port,
// so that a repeat of a fault reads the same.
func describeFault(err error) string {
	if certErr, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted (" + certErr.Err.Error() + "); check the URL or, if you know the certificate to be right, " +
			"use 'sluice network set NAME --tls-pin " + engine.Fingerprint(certErr.UnverifiedCertificates[0]) + "'"
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return "that port does not speak TLS; check the URL"
	}
	if dnsErr, ok := errors.AsType[*net.DNSError](err); ok {
		return "cannot find " + dnsErr.Name + "; check the URL and this machine's network"
	}
	if errors.Is(err, engine.ErrLogin) {
		return err.Error() + "; check the account with 'sluice network set --sasl-user'"
	}
	if opErr, ok := errors.AsType[*net.OpError](err); ok {
		return opErr.Err.Error()
	}
	return err.Error()
}
