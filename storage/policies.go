package storage

import (
	"encoding/binary"
	"time"
)

const policyKey = "sts"

// A Policy is a server's strict transport security. The zero value is none.
type Policy struct {
	Host    string
	Port    string
	Expires time.Time
}

// Policy returns the policy of a network.
func (s *Store) Policy(id NetworkID) (p Policy, err error) {
	err = s.scan(id, policiesTable, func(_ string, d *decoder) {
		p = Policy{Host: d.string(), Port: d.string(), Expires: time.Unix(int64(d.uint()), 0)}
	})
	return p, err
}

// QueuePolicy replaces the policy of a network.
func (s *Store) QueuePolicy(id NetworkID, p Policy) {
	var value []byte
	if p.Host != "" {
		value = binary.AppendUvarint(appendStrings(nil, p.Host, p.Port), uint64(p.Expires.Unix()))
	}
	s.queue(row{id, policiesTable, policyKey}, value)
}
