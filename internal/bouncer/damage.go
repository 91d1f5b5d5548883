package bouncer

import (
	"fmt"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/textio"
	"example.com/sluice/storage"
)

// Warnings returns what whoever has just opened the data folder should be told about it.
func (b *Bouncer) Warnings() (warnings []string) {
	if from, to := b.store.Upgraded(); from != 0 {
		warnings = append(warnings, fmt.Sprintf("upgraded the data folder from format %d to %d; earlier releases can no longer open it", from, to))
	}
	if untold := len(b.store.UntoldDamage()); untold > 0 {
		warnings = append(warnings, fmt.Sprintf("%s of the data folder had damage; serve logs each and tells its owner, and 'sluice check' lists any that remains",
			textio.Count(untold, "part")))
	}
	return warnings
}

// WatchDamage logs the damage that the store comes across, and tells its owners, until [Bouncer.Close].
func (b *Bouncer) WatchDamage() {
	for {
		select {
		case <-b.ctx.Done():
			return
		case <-b.store.DamageFound():
			for _, d := range b.store.UntoldDamage() {
				b.tellDamage(d)
			}
		}
	}
}

func (b *Bouncer) tellDamage(d storage.Damage) {
	log := b.log.With("user", d.User, "network", d.Network, "buffer", d.Buffer, "cause", d.Detail)
	if d.Part == storage.IndexPart {
		log.Warn("stored history is damaged, but nothing is lost; run 'sluice check'")
		b.store.QueueDamageTold(d)
		return
	}
	if d.Part == storage.DatabasePart {
		log.Error("the database is damaged; run 'sluice check'")
	} else {
		log.Error("stored history is damaged; run 'sluice check'", "lost", d.Loss())
	}
	// The owner of a network that is not running is told after the next start.
	if nw := b.supervisor.running.find(d.User, d.Network); nw != nil && nw.ID == d.NetworkID {
		nw.Do(func(n network.Locked) {
			n.Notices.ReportDamage(n, d)
			b.store.QueueDamageTold(d)
		})
	} else if d.User == "" { // its network is removed, or not known
		b.store.QueueDamageTold(d)
	}
}
