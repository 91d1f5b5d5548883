package storage

import (
	"encoding/binary"
	"time"
)

const policyKey = "sts"

// A Policy is a server's strict transport security.
type Policy struct {
	Host    string
	Port    string
	Expires time.Time
}

// Policies returns the policies of a network's servers.
func (s *Store) Policies(id NetworkID) (policies []Policy, err error) {
	err = s.scan(id, policiesTable, func(_ string, d *decoder) {
		for d.more() {
			policies = append(policies, Policy{Host: d.string(), Port: d.string(), Expires: time.Unix(int64(d.uint()), 0)})
		}
	})
	return policies, err
}

// QueuePolicies replaces the policies of a network's servers.
func (s *Store) QueuePolicies(id NetworkID, policies []Policy) {
	var value []byte
	for _, p := range policies {
		value = binary.AppendUvarint(appendStrings(value, p.Host, p.Port), uint64(p.Expires.Unix()))
	}
	s.queue(row{id, policiesTable, policyKey}, value)
}
