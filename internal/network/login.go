package network

import (
	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

// A pendingLogin is a login that the upstream is checking, and that is saved if it is right.
type pendingLogin struct {
	sasl engine.SASL
	done func(error)
}

// A Login passes a device's login to the upstream.
type Login struct {
	// pending is nil unless the upstream is checking one.
	pending *pendingLogin
}

// setLogin makes sasl the network's only login.
func setLogin(settings *storage.Network, sasl engine.SASL) {
	settings.SASLUser, settings.SASLPassword, settings.SASLMechanism = sasl.Username, sasl.Password, string(sasl.Mechanism)
	settings.Identify, settings.IdentifyUser, settings.IdentifyPassword = "", "", ""
}

// ForgetLogin removes the login from a network's settings.
func ForgetLogin(settings *storage.Network) { setLogin(settings, engine.SASL{}) }

// Begin logs in to the upstream, and saves the login if that succeeds. Unless
// it returns an error, done is later given the outcome, with the lock held.
func (l *Login) Begin(n Locked, account, password string, done func(error)) error {
	sasl := engine.SASL{Username: account, Password: password, Optional: n.Settings.SASLOptional}
	// Someone who has chosen SCRAM keeps the password from the server.
	if mechanism := engine.Mechanism(n.Settings.SASLMechanism); mechanism != engine.External {
		sasl.Mechanism = mechanism
	}
	settings := n.Settings
	setLogin(&settings, sasl)
	if err := checkLogin(settings); err != nil {
		return err
	}
	if err := n.Core.Authenticate(sasl); err != nil {
		return err
	}
	l.pending = &pendingLogin{sasl, done}
	return nil
}

func (l *Login) finish(n Locked, err error) {
	login := l.pending
	if login == nil {
		return
	}
	l.pending = nil
	if err == nil {
		n.saveSetting(func(settings *storage.Network) { setLogin(settings, login.sasl) })
		n.health.loggedIn(n)
	}
	login.done(err)
}
