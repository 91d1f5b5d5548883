package report

import (
	"fmt"

	"example.com/sluice/internal/importer"
	"example.com/sluice/internal/textio"
)

func sojuTotals(r importer.SojuResult) string {
	text := fmt.Sprintf("Imported %d messages and events from soju; %d were already there.", r.Added, r.Duplicates)
	if r.Skipped > 0 {
		text += fmt.Sprintf("\nSkipped %s with no time, or no message of a kind that Sluice stores.", textio.Count(r.Skipped, "row"))
	}
	return text
}
