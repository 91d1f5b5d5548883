package accounts

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/sluice/storage"
)

// maxCertificates bounds those with which one user may log in.
const maxCertificates = 32

var fingerprintPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

// SetCertificate lets a user log in with the certificate of a SHA-256 fingerprint,
// or takes that back and ends their connections.
func (reg *Registry) SetCertificate(user, fingerprint string, allowed bool) error {
	fingerprint = strings.ToLower(strings.ReplaceAll(fingerprint, ":", ""))
	if !fingerprintPattern.MatchString(fingerprint) {
		return errors.New("a fingerprint is 64 hexadecimal digits, as 'openssl x509 -noout -fingerprint -sha256' prints them")
	}
	var refusal error
	err := reg.store.UpdateUser(user, func(u *storage.User) {
		switch i := slices.Index(u.Certificates, fingerprint); {
		case !allowed && i < 0:
			refusal = fmt.Errorf("%s has no such certificate; see 'user list'", user)
		case !allowed:
			u.Certificates, u.PasswordID = slices.Delete(u.Certificates, i, i+1), rand.Text()
		case i >= 0:
		case len(u.Certificates) >= maxCertificates:
			refusal = fmt.Errorf("a user may have %d certificates; remove one first", maxCertificates)
		default:
			u.Certificates = append(u.Certificates, fingerprint)
		}
	})
	if err = cmp.Or(err, refusal); err == nil && !allowed {
		err = reg.Devices.revokeAll(user) // whoever has the certificate may have made some
		reg.connections.closeAll(user, "One of your certificates was removed")
	}
	return err
}
