package admin

import (
	"context"
	"fmt"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/internal/bouncer"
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

// permit refuses the settings that are not the caller's to give.
func (values Values) permit(caller bouncer.Caller) error {
	if values.Get("capture") == "true" && !caller.Admin {
		return fmt.Errorf("--capture writes to the bouncer's disk, and %w", errNotAdmin)
	}
	if len(values["bind"]) > 0 && !caller.Admin {
		return fmt.Errorf("--bind chooses among the bouncer's addresses, and %w", errNotAdmin)
	}
	return nil
}

// checkBind tries the bind address, if the values give one, against the network as it would be.
func (values Values) checkBind(ctx context.Context, n storage.Network) error {
	if values.Get("bind") == "" {
		return nil
	}
	values.apply(bouncer.Local, &n)
	return bouncer.CheckBind(ctx, n)
}

// apply changes n on behalf of caller. It returns a sentence for the user if that removed a login.
func (values Values) apply(caller bouncer.Caller, n *storage.Network) (note string) {
	note = values.replaceLogin(n)
	caller.Change(n, func(n *storage.Network) {
		for _, s := range Settings {
			if given := values[s.Name]; len(given) > 0 {
				s.set(n, given)
			}
		}
	})
	// An administrator allows the private addresses that a user has set by giving them again.
	if caller.Admin && values.Get("url") != "" && (values.Get("proxy") != "" || n.Proxy == "") {
		n.Restricted = false
	}
	return note
}

// replaceLogin removes one kind of login when only the other is given: a SASL
// login that was left in place would keep us off a server without SASL.
func (values Values) replaceLogin(n *storage.Network) (note string) {
	sasl := values.Get("sasl-user") != "" || strings.EqualFold(values.Get("sasl-mechanism"), string(engine.External))
	switch {
	case values.Get("identify") != "" && !values.hasPrefix("sasl-") && bouncer.UsesSASL(*n):
		removeSASL(n)
		return "The login by message replaces its SASL login."
	case sasl && !values.hasPrefix("identify") && n.Identify != "":
		removeIdentify(n)
		return "The SASL login replaces its login by message."
	}
	return ""
}
