package accounts

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"

	"example.com/sluice/storage"
)

// Why a login is refused.
var (
	ErrBadLogin  = errors.New("wrong user name or password")
	ErrThrottled = errors.New("too many failed logins; wait a minute")
	// ErrDisabled is told only to someone who has shown the right credential.
	ErrDisabled = errors.New("this user is disabled; ask an administrator")
	errNoLogin  = errors.New("no password, and no certificate that is known here")
)

// Credentials are a login name, as [ParseIdentity] reads it, and a password.
type Credentials struct {
	Name, Password string
}

// A Proof says which credential a login has shown, so that what the login has led to can end with
// that credential: see [Registry.StillValid]. It may be stored, and is not enough to log in.
type Proof struct {
	// PasswordID is the user's. It is empty if the login was with a device's password.
	PasswordID string `json:"password_id,omitempty"`
	// Device and DeviceHash are the name of that device, and the hash of its password.
	Device     string `json:"device,omitempty"`
	DeviceHash string `json:"device_hash,omitempty"`
}

// ByDevice reports whether the login was with a device's own password.
func (p Proof) ByDevice() bool { return p.DeviceHash != "" }

// StillValid reports whether a login still holds: its user is not disabled, and its credential is in force.
func (reg *Registry) StillValid(user string, p Proof) bool {
	return reg.InForce(user, p) && !reg.IsDisabled(user)
}

// InForce reports whether the credential that a user logged in with has been neither changed nor revoked.
// It is for deciding what to delete, since a disabled user keeps everything. It gives no access.
func (reg *Registry) InForce(user string, p Proof) bool {
	if p.ByDevice() {
		d, _, err := reg.Devices.table.Get(user, p.Device)
		return err == nil && d.PasswordHash == p.DeviceHash
	}
	u, err := reg.store.User(user)
	return err == nil && u.PasswordID == p.PasswordID
}

// LogIn is [Registry.Authenticate] for a connection. Call [Registry.LogOut] when c ends.
func (reg *Registry) LogIn(c Connection, address netip.Addr, readings ...Credentials) (Identity, error) {
	id, err := reg.checkPassword(address, readings)
	if err != nil {
		return id, err
	}
	return id, reg.admit(c, id)
}

// Authenticate checks one attempt from address, which may have several readings, and returns the first
// that is right. A device's password makes the login that device's, whatever name it gives.
func (reg *Registry) Authenticate(address netip.Addr, readings ...Credentials) (Identity, error) {
	id, err := reg.checkPassword(address, readings)
	if err == nil {
		err = reg.accept(id.User)
	}
	if err != nil {
		return Identity{}, err
	}
	return id, nil
}

// accept ends every kind of login, once its credential has been checked.
func (reg *Registry) accept(user string) error {
	if reg.IsDisabled(user) {
		return ErrDisabled
	}
	reg.LastLogins.Note(user)
	return nil
}

// LogAttrs returns, as attributes for a log, the user and the device that a failed login may have meant.
// It leaves out any name that is not known here, since that may be a password in the wrong field.
func (reg *Registry) LogAttrs(names ...string) []any {
	for _, name := range names {
		id := ParseIdentity(name)
		if _, err := reg.store.User(id.User); err != nil {
			continue
		}
		devices, _ := reg.Devices.List(id.User) // without them, only the user is named
		if id.Device != "" && slices.ContainsFunc(devices, func(d Device) bool { return d.Name == id.Device }) {
			return []any{"user", id.User, "device", id.Device}
		}
		return []any{"user", id.User}
	}
	return nil
}

func (reg *Registry) checkPassword(address netip.Addr, readings []Credentials) (Identity, error) {
	var users []string
	for _, reading := range readings {
		users = append(users, ParseIdentity(reading.Name).User)
	}
	finish, ok := reg.limiter.attempt(address, users)
	if !ok {
		return Identity{}, ErrThrottled
	}
	id, ok := reg.authenticateHere(readings)
	if ok || reg.authCommand.Load() == nil {
		finish(ok)
	} else {
		// A slow program must not hold up the logins that need no program.
		finish(true)
		var err error
		if id, err = reg.authenticateEachOutside(readings); !errors.Is(err, ErrBadLogin) {
			return id, err
		}
		reg.limiter.fail(address, users)
	}
	if !ok {
		reg.failedLogins.Add(1)
		return Identity{}, ErrBadLogin
	}
	return id, nil
}

// authenticateHere checks the passwords that Sluice itself keeps.
func (reg *Registry) authenticateHere(readings []Credentials) (Identity, bool) {
	for _, reading := range readings {
		id := ParseIdentity(reading.Name)
		if device, hash, ok := reg.Devices.withPassword(id.User, reading.Password); ok {
			id.Device, id.Proof = device, Proof{Device: device, DeviceHash: hash}
			return id, true
		}
		u, err := reg.store.User(id.User)
		right := reg.Recent.matches(id.User, u.PasswordHash, reading.Password) || matchesHash(cmp.Or(u.PasswordHash, decoyHash()), reading.Password)
		if right && err == nil && u.PasswordHash != "" {
			reg.Recent.note(id.User, u.PasswordHash, reading.Password)
			reg.renewHash(u, reading.Password)
			id.Proof.PasswordID = u.PasswordID
			return id, true
		}
	}
	return Identity{}, false
}

func (reg *Registry) authenticateEachOutside(readings []Credentials) (Identity, error) {
	for _, reading := range readings {
		id := ParseIdentity(reading.Name)
		if u, err := reg.authenticateOutside(id.User, reading.Password); err == nil {
			id.Proof.PasswordID = u.PasswordID
			return id, nil
		} else if !errors.Is(err, ErrBadLogin) {
			return Identity{}, err
		}
	}
	return Identity{}, ErrBadLogin
}

// renewHash replaces an imported hash. If it cannot, the old one goes on working.
func (reg *Registry) renewHash(u storage.User, password string) {
	if isOwnHash(u.PasswordHash) {
		return
	}
	if hash, err := HashPassword(password); err == nil {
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
	id.Proof.PasswordID = users[i].PasswordID
	return id, reg.admit(c, id)
}

// LogInTrusted logs c in with no password, for a peer that already has the data folder.
func (reg *Registry) LogInTrusted(c Connection, name string) (Identity, error) {
	id := ParseIdentity(name)
	u, err := reg.store.User(id.User)
	if err != nil {
		return Identity{}, err
	}
	id.Proof.PasswordID = u.PasswordID
	return id, reg.admit(c, id)
}

// admit counts c among the connections of a user whose login it has proved.
func (reg *Registry) admit(c Connection, id Identity) error {
	if err := reg.accept(id.User); err != nil {
		return err
	}
	if !reg.connections.add(id, c) {
		return errors.New("this user has too many connections")
	}
	// A change of password during the check could not close c, which was not yet listed.
	if !reg.StillValid(id.User, id.Proof) {
		reg.LogOut(c, id.User)
		return ErrBadLogin
	}
	return nil
}

// Attach notes that c, which has logged in, is now a user's device, unless their limit leaves no room for it.
func (reg *Registry) Attach(c Client, user string, a Attachment) error {
	limits, err := reg.LimitsOf(user)
	if err == nil {
		err = reg.connections.attach(user, c, a, limits.Devices)
	}
	if err == nil {
		reg.Devices.See(user, a)
	}
	return err
}

// Tell shows a line of text on each of a user's connections that has no network, and reports whether there is one.
func (reg *Registry) Tell(user, text string) (told bool) {
	reg.connections.each(user, func(l *loggedIn) {
		if l.isAttached() && l.Network == "" {
			l.client.Tell(text)
			told = true
		}
	})
	return told
}

// LogOut stops counting c among a user's connections.
func (reg *Registry) LogOut(c Connection, user string) {
	reg.Devices.See(user, reg.connections.remove(user, c))
}

// FailedLogins counts the wrong passwords since the bouncer started.
func (reg *Registry) FailedLogins() int64 { return reg.failedLogins.Load() }
