package engine

import (
	"strconv"
	"strings"
	"time"
)

// maxPolicySeconds keeps a policy's duration within a time.Duration.
const maxPolicySeconds = 100 * 365 * 24 * 60 * 60

// A Policy is a server's strict transport security: until it expires, Host is
// reached only by TLS. The zero value is no policy.
type Policy struct {
	Host    string
	Port    string
	Expires time.Time
}

// An UpgradeError ends a plain connection to a server that asks for TLS. The
// next connection is made at once, and uses it.
type UpgradeError struct {
	Host, Port string
}

func (e *UpgradeError) Error() string { return "the server asks for TLS on port " + e.Port }

type stsState struct {
	address  Address
	duration time.Duration // that the server has advertised over TLS
}

// Secure returns where to connect in place of address: with TLS, if the server
// has asked for that or a policy demands it.
func (c *Core) Secure(address Address) Address {
	switch policy := c.cfg.STS; {
	case address.Secure || address.WebSocket || c.cfg.NoSTS:
	case strings.EqualFold(policy.Host, address.Host) && c.now.Before(policy.Expires):
		address.Secure, address.Port = true, policy.Port
	case c.upgrade != nil && c.upgrade.Host == address.Host:
		address.Secure, address.Port = true, c.upgrade.Port
	}
	return address
}

func (c *Core) stsApplies() bool {
	return c.sts.address.Host != "" && !c.sts.address.WebSocket && !c.cfg.NoSTS
}

func (c *Core) mayUpgrade() bool { return c.stsApplies() && !c.sts.address.Secure }

// followSTS acts on the sts capability. Each part of it counts on one kind of connection only.
func (c *Core) followSTS() {
	if !c.stsApplies() {
		return
	}
	if c.mayUpgrade() {
		if port := c.capOption("sts", "port"); validPort(port) {
			c.fail(&UpgradeError{Host: c.sts.address.Host, Port: port})
		}
		return
	}
	seconds, err := strconv.ParseUint(c.capOption("sts", "duration"), 10, 64)
	if err != nil {
		return
	}
	c.sts.duration = time.Duration(min(seconds, maxPolicySeconds)) * time.Second
	if seconds == 0 {
		c.setPolicy(Policy{})
	}
	c.renewPolicy()
}

// renewPolicy counts the advertised duration from now, since a connection may outlast it.
func (c *Core) renewPolicy() {
	if c.sts.duration > 0 && c.stsApplies() {
		c.setPolicy(Policy{Host: c.sts.address.Host, Port: c.sts.address.Port, Expires: c.now.Add(c.sts.duration).Round(0)})
	}
}

func (c *Core) setPolicy(policy Policy) {
	if policy != c.cfg.STS {
		c.cfg.STS = policy
		c.emit(PolicyChanged{policy})
	}
}
