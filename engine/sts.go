package engine

import (
	"cmp"
	"errors"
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

// stsPolicies follows and remembers the strict transport security of a network's servers.
type stsPolicies struct {
	*upstream
	policies []Policy      // one for each host
	upgrade  *UpgradeError // that we are following

	stsState
}

// stsState is the state of stsPolicies for one connection.
type stsState struct {
	address  Address
	duration time.Duration // that the server has advertised over TLS
}

func (s *stsPolicies) inForce() []Policy {
	return slices.DeleteFunc(slices.Clone(s.policies), func(p Policy) bool { return !s.now.Before(p.Expires) })
}

func (s *stsPolicies) secure(address Address, others ...Address) Address {
	if address.Secure || s.cfg.NoSTS {
		return address
	}
	port := s.policyPort(address)
	if port == "" && s.upgrade != nil && !address.WebSocket && strings.EqualFold(s.upgrade.Host, address.Host) {
		port = s.upgrade.Port
	}
	for _, other := range others {
		port = cmp.Or(port, s.policyPort(other))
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
func (s *stsPolicies) policyPort(address Address) string {
	for _, policy := range s.inForce() {
		if !address.WebSocket && strings.EqualFold(policy.Host, address.Host) {
			return policy.Port
		}
	}
	return ""
}

func (s *stsPolicies) applies() bool {
	return s.address.Host != "" && !s.address.WebSocket && !s.cfg.NoSTS
}

func (s *stsPolicies) mayUpgrade() bool { return s.applies() && !s.address.Secure }

// follow acts on the sts capability. Each part of it counts on one kind of connection only.
func (s *stsPolicies) follow() {
	if !s.applies() {
		return
	}
	if s.mayUpgrade() {
		if port := s.capOption("sts", "port"); validPort(port) {
			s.fail(&UpgradeError{Host: s.address.Host, Port: port})
		}
		return
	}
	seconds, err := strconv.ParseUint(s.capOption("sts", "duration"), 10, 64)
	if err != nil {
		return
	}
	s.duration = time.Duration(min(seconds, maxPolicySeconds)) * time.Second
	if seconds == 0 {
		s.set(Policy{Host: s.address.Host})
	}
	s.renew()
}

// renew counts the advertised duration from now, since a connection may outlast it.
func (s *stsPolicies) renew() {
	if s.duration > 0 && s.applies() {
		s.set(Policy{Host: s.address.Host, Port: s.address.Port, Expires: s.now.Add(s.duration).Round(0)})
	}
}

// set replaces the policy of one host, and leaves the others alone.
func (s *stsPolicies) set(policy Policy) {
	old := Policy{Host: policy.Host}
	if i := slices.IndexFunc(s.policies, func(p Policy) bool { return strings.EqualFold(p.Host, policy.Host) }); i >= 0 {
		old = s.policies[i]
	}
	if policy != old {
		s.keep(policy)
		s.emit(PolicyChanged{policy})
	}
}

// keep adds policies in order. Past a bound, that which was renewed longest ago goes.
func (s *stsPolicies) keep(policies ...Policy) {
	for _, policy := range policies {
		s.policies = slices.DeleteFunc(s.policies, func(p Policy) bool { return strings.EqualFold(p.Host, policy.Host) })
		if !policy.Expires.IsZero() {
			s.policies = append(s.policies[max(len(s.policies)-MaxServers+1, 0):], policy)
		}
	}
}

func (s *stsPolicies) forgetAll() {
	for len(s.policies) > 0 {
		s.set(Policy{Host: s.policies[0].Host})
	}
}

// disconnected takes the end of a connection, and reports whether the next is to be made at once, with TLS.
func (s *stsPolicies) disconnected(cause error) bool {
	upgrade, ok := errors.AsType[*UpgradeError](cause)
	if ok || s.phase == ready {
		s.upgrade = upgrade
	}
	s.renew()
	return ok
}
