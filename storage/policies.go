package storage

import (
	"encoding/binary"
	"time"

	"example.com/sluice/wire"
)

const policyKey = "sts"

// Policies returns the policies of a network's servers.
func (ts Tables) Policies() (policies []wire.Policy, err error) {
	err = ts.scan(policiesTable, func(_ string, d *decoder) {
		for d.more() {
			policies = append(policies, wire.Policy{Host: d.string(), Port: d.string(), Expires: time.Unix(int64(d.uint()), 0)})
		}
	})
	return policies, err
}

// QueuePolicies replaces the policies of a network's servers.
func (ts Tables) QueuePolicies(policies []wire.Policy) {
	var value []byte
	for _, p := range policies {
		value = binary.AppendUvarint(appendStrings(value, p.Host, p.Port), uint64(p.Expires.Unix()))
	}
	ts.store.backlog.queue(row{ts.network, policiesTable, policyKey}, value)
}
