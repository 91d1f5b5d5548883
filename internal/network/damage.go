package network

import (
	"fmt"

	"example.com/sluice/internal/network/notices"
	"example.com/sluice/storage"
)

const damageNotice notices.Kind = "damage"

// ReportDamage tells the user, once, what damage to the data folder has cost them.
func (n Locked) ReportDamage(d storage.Damage) {
	text := fmt.Sprintf("Damage to the stored history cost %s in %s. The gap is marked there.", d.Loss(), d.Buffer)
	if d.Part == storage.DatabasePart {
		text = "The bouncer's database is damaged: " + d.Detail + ". Its administrator should run 'sluice check'."
	} else if d.Buffer == "" {
		text = fmt.Sprintf("Damage to the stored history may have cost %s. It is not known in which buffer.", d.Loss())
	}
	n.notices.Raise(n.bot(), damageNotice, d.ID, "", text)
}
