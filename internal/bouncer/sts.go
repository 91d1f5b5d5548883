package bouncer

import (
	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

func (b *Bouncer) storedPolicies(id storage.NetworkID) ([]engine.Policy, error) {
	stored, err := b.store.Policies(id)
	policies := make([]engine.Policy, len(stored))
	for i, p := range stored {
		policies[i] = engine.Policy(p)
	}
	return policies, err
}

func (n *network) savePolicies() {
	var policies []storage.Policy
	for _, p := range n.core.Policies() {
		policies = append(policies, storage.Policy(p))
	}
	n.bouncer.store.QueuePolicies(n.id, policies)
}
