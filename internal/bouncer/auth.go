package bouncer

import (
	"cmp"
	"errors"
	"slices"

	"example.com/sluice/storage"
)

var (
	errBadLogin  = errors.New("wrong user name or password")
	errThrottled = errors.New("too many failed logins; wait a minute")
	errNoLogin   = errors.New("no password, and no certificate that is known here")
)

type credentials struct {
	name, password string
}

// logIn takes the first of several readings of one attempt that is right.
func (d *device) logIn(readings ...credentials) error {
	b := d.bouncer
	var users []string
	for _, c := range readings {
		users = append(users, parseIdentity(c.name).user)
	}
	settle, ok := b.gate.attempt(d.address, users)
	if !ok {
		return errThrottled
	}
	for _, c := range readings {
		id := parseIdentity(c.name)
		u, err := b.store.User(id.user)
		if err != nil {
			u.PasswordHash = decoyHash()
		}
		if matchesHash(u.PasswordHash, c.password) && err == nil {
			settle(true)
			b.renewHash(u, c.password)
			return d.admit(id, u)
		}
	}
	settle(false)
	b.gate.failures.Add(1)
	return errBadLogin
}

// renewHash replaces an imported hash. If it cannot, the old one goes on working.
func (b *Bouncer) renewHash(u storage.User, password string) {
	if isOwnHash(u.PasswordHash) {
		return
	}
	if hash, err := hashPassword(password); err == nil {
		_ = b.store.UpdateUser(u.Name, func(now *storage.User) {
			if now.PasswordID == u.PasswordID {
				now.PasswordHash = hash
			}
		})
	}
}

// logInByCertificate finds the user whose certificate the client holds. The name
// that the client gave, if any, decides among several, and may hold its network.
func (d *device) logInByCertificate(name string) error {
	if d.peer.certificate == "" {
		return errNoLogin
	}
	users, err := d.bouncer.store.Users()
	users = slices.DeleteFunc(users, func(u storage.User) bool { return !slices.Contains(u.Certificates, d.peer.certificate) })
	id := parseIdentity(cmp.Or(name, d.greeting.username))
	i := slices.IndexFunc(users, func(u storage.User) bool { return u.Name == id.user })
	if i < 0 && name == "" && len(users) == 1 {
		i, id = 0, identity{user: users[0].Name}
	}
	if err != nil || i < 0 {
		return errNoLogin
	}
	return d.admit(id, users[i])
}

// admit counts d among the connections of a user whose login it has proved.
func (d *device) admit(id identity, u storage.User) error {
	a := d.bouncer.accountOf(u.Name)
	if !a.enter(d) {
		return errors.New("this user has too many connections")
	}
	// A change made while we were checking has not seen d among them.
	if now, err := d.bouncer.store.User(u.Name); err != nil || now.PasswordID != u.PasswordID {
		a.leave(d)
		return errBadLogin
	}
	d.account, d.greeting.identity = a, &id
	return nil
}
