package accounts

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"

	"example.com/sluice/storage"
)

var (
	errBadLogin  = errors.New("wrong user name or password")
	errThrottled = errors.New("too many failed logins; wait a minute")
	errNoLogin   = errors.New("no password, and no certificate that is known here")
)

// Credentials are a login name, as [ParseIdentity] reads it, and a password.
type Credentials struct {
	Name, Password string
}

// LogIn checks one attempt from address, which may have several readings, and
// logs c in with the first that is right. Call [Registry.LogOut] when c ends.
func (reg *Registry) LogIn(c Connection, address netip.Addr, readings ...Credentials) (Identity, error) {
	var users []string
	for _, reading := range readings {
		users = append(users, ParseIdentity(reading.Name).User)
	}
	finish, ok := reg.limiter.attempt(address, users)
	if !ok {
		return Identity{}, errThrottled
	}
	for _, reading := range readings {
		id := ParseIdentity(reading.Name)
		u, err := reg.store.User(id.User)
		if err != nil {
			u.PasswordHash = decoyHash()
		}
		if matchesHash(u.PasswordHash, reading.Password) && err == nil {
			finish(true)
			reg.renewHash(u, reading.Password)
			return id, reg.admit(c, u)
		}
	}
	finish(false)
	reg.failedLogins.Add(1)
	return Identity{}, errBadLogin
}

// renewHash replaces an imported hash. If it cannot, the old one goes on working.
func (reg *Registry) renewHash(u storage.User, password string) {
	if isOwnHash(u.PasswordHash) {
		return
	}
	if hash, err := hashPassword(password); err == nil {
		_ = reg.store.UpdateUser(u.Name, func(now *storage.User) {
			if now.PasswordID == u.PasswordID {
				now.PasswordHash = hash
			}
		})
	}
}

// LogInByCertificate logs c in as the user who has a certificate's fingerprint.
// The SASL name, or else the name in USER, chooses among several such users.
// Only a SASL name has to match.
func (reg *Registry) LogInByCertificate(c Connection, fingerprint, saslName, username string) (Identity, error) {
	if fingerprint == "" {
		return Identity{}, errNoLogin
	}
	users, err := reg.store.Users()
	users = slices.DeleteFunc(users, func(u storage.User) bool { return !slices.Contains(u.Certificates, fingerprint) })
	id := ParseIdentity(cmp.Or(saslName, username))
	i := slices.IndexFunc(users, func(u storage.User) bool { return u.Name == id.User })
	if i < 0 && saslName == "" && len(users) == 1 {
		i, id = 0, Identity{User: users[0].Name}
	}
	if err != nil || i < 0 {
		return Identity{}, errNoLogin
	}
	return id, reg.admit(c, users[i])
}

// LogInTrusted logs c in with no password, for a peer that already has the data folder.
func (reg *Registry) LogInTrusted(c Connection, name string) (Identity, error) {
	id := ParseIdentity(name)
	u, err := reg.store.User(id.User)
	if err != nil {
		return Identity{}, err
	}
	return id, reg.admit(c, u)
}

// admit counts c among the connections of a user whose login it has proved.
func (reg *Registry) admit(c Connection, u storage.User) error {
	if !reg.connections.add(u.Name, c) {
		return errors.New("this user has too many connections")
	}
	// A change of password during the check could not close c, which was not yet listed.
	if now, err := reg.store.User(u.Name); err != nil || now.PasswordID != u.PasswordID {
		reg.LogOut(c, u.Name)
		return errBadLogin
	}
	return nil
}

// LogOut stops counting c among a user's connections.
func (reg *Registry) LogOut(c Connection, user string) { reg.connections.remove(user, c) }

// FailedLogins counts the wrong passwords since the bouncer started.
func (reg *Registry) FailedLogins() int64 { return reg.failedLogins.Load() }
