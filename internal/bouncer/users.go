package bouncer

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"golang.org/x/crypto/bcrypt"

	"example.com/sluice/storage"
)

// maxPassword is the most that bcrypt reads.
const maxPassword = 72

// decoyHash is checked in place of a missing user's, so that the time of a
// refusal does not show which users exist. It is the hash of no known password.
const decoyHash = "$2a$10$zI1Zx0yTq0bW1m3o0dJm8eWc3pXb6m3Zt1Yb8yQpWcJm0sQe5uG7K"

// hashCost is a variable so that tests can make logins cheap.
var hashCost = bcrypt.DefaultCost

var errBadLogin = errors.New("wrong user name or password")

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

func hashPassword(password string) (string, error) {
	if password == "" || len(password) > maxPassword || strings.ContainsAny(password, "\r\n\x00") {
		return "", fmt.Errorf("a password must be one line of 1 to %d bytes", maxPassword)
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), hashCost)
	return string(hash), err
}

// AddUser makes a user.
func (b *Bouncer) AddUser(name, password string, admin bool) error {
	name = canonicalName(name)
	if err := checkName("user", name); err != nil {
		return err
	}
	hash, err := hashPassword(password)
	if err != nil {
		return err
	}
	err = b.store.AddUser(storage.User{Name: name, PasswordHash: hash, Admin: admin})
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
	if err := b.store.UpdateUser(user, func(u *storage.User) { u.PasswordHash = hash }); err != nil {
		return err
	}
	b.logOut(user, "Your password was changed")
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
	b.logOut(user, reason)
	for _, n := range b.networksOf(user) {
		b.stopNetwork(n, reason)
	}
	return os.RemoveAll(b.captureDir(user))
}

// authenticate checks a password and, if it is right, counts d among the user's connections.
func (b *Bouncer) authenticate(d *device, user, password string) error {
	u, err := b.store.User(user)
	if err != nil {
		u.PasswordHash = decoyHash
	}
	wrong := bcrypt.CompareHashAndPassword([]byte(u.PasswordHash), []byte(password)) != nil
	if wrong || err != nil || len(password) > maxPassword {
		return errBadLogin
	}
	b.mu.Lock()
	b.devices[d] = user
	b.mu.Unlock()
	// A change made while we were hashing has not seen d in the table.
	if now, err := b.store.User(user); err != nil || now.PasswordHash != u.PasswordHash {
		return errBadLogin
	}
	return nil
}
