package presets

import "strings"

// A Setting is one of a network's settings in a bouncer, by the name of its flag.
type Setting struct {
	Name, Value string
}

// Settings returns those that log in to an account in this way, or nil if l is no way to log in. hideHost is as in [Network].
func (l Login) Settings(account, password string, hideHost bool) (settings []Setting) {
	switch l {
	case SASL:
		settings = []Setting{{"sasl-user", account}, {"sasl-password", password}}
	case Token:
		settings = []Setting{{"server-password", "oauth:" + strings.TrimPrefix(password, "oauth:")}}
	case NickServ, Q, X:
		settings = []Setting{{"identify", string(l)}, {"identify-user", account}, {"identify-password", password}}
	default:
		return nil
	}
	if hideHost {
		settings = append(settings, Setting{"on-connect", "MODE %nick% +x"})
	}
	return settings
}
