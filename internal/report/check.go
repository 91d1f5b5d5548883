package report

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"example.com/sluice/internal/admin"
	"example.com/sluice/storage"
)

// Checked lists the damage that a check has found, and says what a repair has made.
func Checked(c admin.Checked) string {
	lines := []string{sentence("Readable in the database: users %d, networks %d, records %d.", c.Users, c.Networks, c.Records)}
	if len(c.Damage) == 0 {
		lines = append(lines, "No damage was found.")
	} else {
		lines = append(lines, damageTable(c.Damage))
	}
	if c.Salvaged > 0 {
		lines = append(lines, sentence("Of those records, %d were found in pages that the damage had cut off.", c.Salvaged))
	}
	if c.Unplaced > 0 {
		lines = append(lines, sentence("Records whose owner cannot be told: %d. They are in nobody's history, but in %s.",
			c.Unplaced, filepath.Join(c.Repaired, storage.UnplacedFile)))
	}
	if c.Repaired != "" {
		lines = append(lines, sentence("Saved all that is readable in %s. Move it into place, or give it to --data. The original is unchanged.", c.Repaired))
	}
	return strings.Join(lines, "\n")
}

func damageTable(damage []admin.Damage) string {
	when := func(t time.Time) string {
		if t.IsZero() {
			return "-"
		}
		return t.UTC().Format(time.DateTime)
	}
	rows := [][]string{{"USER", "NETWORK", "BUFFER", "LOST", "FROM (UTC)", "TO (UTC)", "DAMAGE"}}
	for _, d := range damage {
		lost := strconv.Itoa(d.Lost)
		if d.Lost == 0 && d.Part != string(storage.IndexPart) {
			lost = "unknown"
		}
		rows = append(rows, []string{cmp.Or(d.User, "-"), cmp.Or(d.Network, "-"), cmp.Or(d.Buffer, "-"), lost, when(d.From), when(d.To), d.Detail})
	}
	return table(rows)
}
