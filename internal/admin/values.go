package admin

import (
	"context"
	"fmt"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/dial"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

// Values holds the settings that were given, by name. Only a [List] has more than one value.
type Values map[string][]string

// Get returns the first value of a setting, or "" if it was not given.
func (values Values) Get(name string) string {
	if len(values[name]) == 0 {
		return ""
	}
	return values[name][0]
}

func (values Values) hasPrefix(prefix string) bool {
	for name := range values {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// NeedsSecret reports whether the values set up a login that requires the secret setting of that name.
func (values Values) NeedsSecret(name string) bool {
	switch name {
	case "sasl-password":
		return values.Get("sasl-user") != "" && !values.saslExternal()
	case "identify-password":
		return values.Get("identify") != ""
	default:
		return false
	}
}

func (values Values) saslExternal() bool {
	return strings.EqualFold(values.Get("sasl-mechanism"), string(engine.External))
}

// checkRights refuses the settings that only an administrator may give.
func (values Values) checkRights(caller accounts.Caller) error {
	if values.Get("capture") == "true" && !caller.Admin {
		return fmt.Errorf("--capture writes to the bouncer's disk, and %w", ErrNotAdmin)
	}
	if len(values["bind"]) > 0 && !caller.Admin {
		return fmt.Errorf("--bind chooses among the bouncer's addresses, and %w", ErrNotAdmin)
	}
	return nil
}

// checkBind checks that n, with the values applied, can connect from the bind address that they give.
func (values Values) checkBind(ctx context.Context, n storage.Network) error {
	if values.Get("bind") == "" {
		return nil
	}
	values.apply(accounts.Local, &n)
	return dial.CheckBind(ctx, n)
}

// A Login is a way of logging in to an account on a network.
type Login uint8

// The ways of logging in.
const (
	NoLogin Login = iota
	SASLLogin
	IdentifyLogin // a message to NickServ or a similar service
)

// apply changes n on behalf of caller, and returns the login that this removed.
func (values Values) apply(caller accounts.Caller, n *storage.Network) (removed Login) {
	removed = values.replaceLogin(n)
	caller.Change(n, func(n *storage.Network) {
		for _, s := range Settings {
			if given := values[s.Name]; len(given) > 0 {
				s.set(n, given)
			}
		}
	})
	// To approve a private address that a user has set, an administrator sets it again.
	if caller.Admin && values.Get("url") != "" && (values.Get("proxy") != "" || n.Proxy == "") {
		n.Restricted = false
	}
	return removed
}

// replaceLogin removes one kind of login when only the other is given, because
// a leftover SASL login would fail on a server without SASL.
func (values Values) replaceLogin(n *storage.Network) (removed Login) {
	sasl := values.Get("sasl-user") != "" || values.saslExternal()
	switch {
	case values.Get("identify") != "" && !values.hasPrefix("sasl-") && network.UsesSASL(*n):
		removeSASL(n)
		return SASLLogin
	case sasl && !values.hasPrefix("identify") && n.Identify != "":
		removeIdentify(n)
		return IdentifyLogin
	}
	return NoLogin
}
