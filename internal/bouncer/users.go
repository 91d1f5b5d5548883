package bouncer

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"example.com/sluice/storage"
)

// maxCertificates bounds those with which one user may log in.
const maxCertificates = 32

// namePattern keeps out the / @ and : that divide a login.
var namePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,31}$`)

// canonicalName returns the stored form of a user's or network's name.
func canonicalName(name string) string { return strings.ToLower(name) }

// ValidName reports whether name can be a user's or a network's.
func ValidName(name string) bool { return namePattern.MatchString(name) }

func checkName(kind, name string) error {
	if !ValidName(name) {
		return fmt.Errorf("%q cannot be a %s's name: use up to 32 letters, digits, dots, dashes and underscores", name, kind)
	}
	return nil
}

// AddUser makes a user.
func (b *Bouncer) AddUser(name, password string, admin bool) error {
	hash, err := hashPassword(password)
	if err != nil {
		return err
	}
	return b.AddHashedUser(name, hash, admin)
}

// AddHashedUser makes a user with a result of [ForeignHash] for a password.
func (b *Bouncer) AddHashedUser(name, hash string, admin bool) error {
	name = canonicalName(name)
	if err := checkName("user", name); err != nil {
		return err
	}
	err := b.store.AddUser(storage.User{Name: name, PasswordHash: hash, PasswordID: rand.Text(), Admin: admin})
	if errors.Is(err, storage.ErrExists) {
		return fmt.Errorf("%w; to change the password, use 'user passwd'", err)
	}
	return err
}

// Users returns every user, sorted by name.
func (b *Bouncer) Users() ([]storage.User, error) { return b.store.Users() }

// ResolveUser returns the stored name of a user. An empty name stands for the only user.
func (b *Bouncer) ResolveUser(name string) (string, error) {
	if name != "" {
		u, err := b.store.User(canonicalName(name))
		if errors.Is(err, storage.ErrNotFound) {
			err = fmt.Errorf("%w; see 'user list'", err)
		}
		return u.Name, err
	}
	users, err := b.store.Users()
	switch {
	case err != nil:
		return "", err
	case len(users) == 0:
		return "", errors.New("there is no user yet; run 'sluice serve' or 'sluice user add NAME' first")
	case len(users) > 1:
		return "", fmt.Errorf("there are %d users; choose one with --user", len(users))
	}
	return users[0].Name, nil
}

// SetPassword changes a user's password and ends their connections.
func (b *Bouncer) SetPassword(user, password string) error {
	hash, err := hashPassword(password)
	if err != nil {
		return err
	}
	if err := b.store.UpdateUser(user, func(u *storage.User) { u.PasswordHash, u.PasswordID = hash, rand.Text() }); err != nil {
		return err
	}
	b.accountOf(user).logOut("Your password was changed")
	return nil
}

// RemoveUser deletes a user with all their data, and ends their connections.
func (b *Bouncer) RemoveUser(user string) error {
	b.admin.Lock()
	defer b.admin.Unlock()
	if err := b.store.RemoveUser(user); err != nil {
		return err
	}
	const reason = "Your user was removed"
	b.accountOf(user).logOut(reason)
	for _, n := range b.networksOf(user) {
		b.stopNetwork(n, reason)
		n.account.publish(n.id, nil)
	}
	return os.RemoveAll(b.captureDir(user))
}

// SetAdmin makes a user an administrator, or no longer one.
func (b *Bouncer) SetAdmin(user string, admin bool) error {
	return b.store.UpdateUser(user, func(u *storage.User) { u.Admin = admin })
}

var fingerprintPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

// SetCertificate lets a user log in with the certificate of a SHA-256 fingerprint,
// or takes that back and ends their connections.
func (b *Bouncer) SetCertificate(user, fingerprint string, allowed bool) error {
	fingerprint = strings.ToLower(strings.ReplaceAll(fingerprint, ":", ""))
	if !fingerprintPattern.MatchString(fingerprint) {
		return errors.New("a fingerprint is 64 hexadecimal digits, as 'openssl x509 -noout -fingerprint -sha256' prints them")
	}
	var refusal error
	err := b.store.UpdateUser(user, func(u *storage.User) {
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
		b.accountOf(user).logOut("One of your certificates was removed")
	}
	return err
}
