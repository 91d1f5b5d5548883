package wire

import "time"

var defaultPorts = map[string]string{"irc": "6667", "ircs": "6697", "ws": "80", "wss": "443"}

// DefaultPort returns the port of a URL scheme that carries IRC, or "" for any other scheme.
func DefaultPort(scheme string) string { return defaultPorts[scheme] }

// A Policy is a server's strict transport security: until it expires, Host is
// reached only by TLS. One without Expires says that Host has none.
type Policy struct {
	Host    string
	Port    string
	Expires time.Time
}
