package storage

import (
	"encoding/binary"
	"time"

	"example.com/sluice/wire"
)

const policyKey = "sts"

// Policies returns the policies of a network's servers.
func (s *Store) Policies(id NetworkID) (policies []wire.Policy, err error) {
	err = s.scan(id, policiesTable, func(_ string, d *decoder) {
		for d.more() {
			policies = append(policies, wire.Policy{Host: d.string(), Port: d.string(), Expires: time.Unix(int64(d.uint()), 0)})
		}
	})
	return policies, err
}

// QueuePolicies replaces the policies of a network's servers.
func (s *Store) QueuePolicies(id NetworkID, policies []wire.Policy) {
	var value []byte
	for _, p := range policies {
		value = binary.AppendUvarint(appendStrings(value, p.Host, p.Port), uint64(p.Expires.Unix()))
	}
	s.backlog.queue(row{id, policiesTable, policyKey}, value)
}
