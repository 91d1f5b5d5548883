package engine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/sluice/wire"
)

// maxPolicySeconds keeps a policy's duration within a time.Duration.
const maxPolicySeconds = 100 * 365 * 24 * 60 * 60

// A Policy is a server's strict transport security.
type Policy = wire.Policy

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

// Policies returns the policies that are in force, one for each host. See [Config.Policies].
func (c *Core) Policies() []Policy {
	return slices.DeleteFunc(slices.Clone(c.policies), func(p Policy) bool { return !c.now.Before(p.Expires) })
}

// Secure returns where to connect in place of address: with TLS, if the server
// has asked for that or a policy demands it.
//
// A policy for any of the network's other servers demands it too. Otherwise
// whoever can block TLS to that one could steer us to a plain connection.
func (c *Core) Secure(address Address, others ...Address) Address {
	if address.Secure || c.cfg.NoSTS {
		return address
	}
	port := c.policyPort(address)
	if port == "" && c.upgrade != nil && !address.WebSocket && strings.EqualFold(c.upgrade.Host, address.Host) {
		port = c.upgrade.Port
	}
	for _, other := range others {
		port = cmp.Or(port, c.policyPort(other))
	}
	switch {
	case port == "":
	case !address.WebSocket:
		address.Secure, address.Port = true, port
	case address.Port == wire.DefaultPort("ws"): // the policy's port does not speak WebSocket
		address.Secure, address.Port = true, wire.DefaultPort("wss")
	default:
		address.Secure = true
	}
	return address
}

// policyPort returns the port of the policy that binds address, or "".
func (c *Core) policyPort(address Address) string {
	for _, policy := range c.Policies() {
		if !address.WebSocket && strings.EqualFold(policy.Host, address.Host) {
			return policy.Port
		}
	}
	return ""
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
		c.setPolicy(Policy{Host: c.sts.address.Host})
	}
	c.renewPolicy()
}

// renewPolicy counts the advertised duration from now, since a connection may outlast it.
func (c *Core) renewPolicy() {
	if c.sts.duration > 0 && c.stsApplies() {
		c.setPolicy(Policy{Host: c.sts.address.Host, Port: c.sts.address.Port, Expires: c.now.Add(c.sts.duration).Round(0)})
	}
}

// setPolicy replaces the policy of one host, and leaves the others alone.
func (c *Core) setPolicy(policy Policy) {
	old := Policy{Host: policy.Host}
	if i := slices.IndexFunc(c.policies, func(p Policy) bool { return strings.EqualFold(p.Host, policy.Host) }); i >= 0 {
		old = c.policies[i]
	}
	if policy != old {
		c.keepPolicies(policy)
		c.emit(PolicyChanged{policy})
	}
}

// keepPolicies adds policies in order. Past a bound, that which was renewed longest ago goes.
func (c *Core) keepPolicies(policies ...Policy) {
	for _, policy := range policies {
		c.policies = slices.DeleteFunc(c.policies, func(p Policy) bool { return strings.EqualFold(p.Host, policy.Host) })
		if !policy.Expires.IsZero() {
			c.policies = append(c.policies[max(len(c.policies)-MaxServers+1, 0):], policy)
		}
	}
}

func (c *Core) forgetPolicies() {
	for len(c.policies) > 0 {
		c.setPolicy(Policy{Host: c.policies[0].Host})
	}
}
