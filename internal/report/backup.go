package report

import (
	"slices"
	"strings"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/textio"
)

// UserRestored confirms "restore --user".
func UserRestored(r bouncer.RestoredUser) string {
	lines := []string{sentence("Added the user %s, with %s and %s.", r.Name, textio.Count(r.Networks, "network"), textio.Count(r.Uploads, "upload"))}
	if r.LostUploads > 0 {
		lines = append(lines, sentence("The backup lacks the file of %s.", textio.Count(r.LostUploads, "upload")))
	}
	if r.WasAdmin {
		lines = append(lines, sentence("They are not an administrator here; 'user role %s admin' makes them one.", r.Name))
	}
	if r.Disabled {
		lines = append(lines, sentence("They are disabled until 'user enable %s'.", r.Name))
	}
	if r.OwnLimits {
		lines = append(lines, sentence("They keep limits of their own; see 'user show %s'.", r.Name))
	}
	lines = append(lines, "Their networks and webhooks reach only public addresses. To approve a private one, set its URL again.")
	if len(r.Rebound) > 0 {
		lines = append(lines, sentence("--bind and --capture are now off for %s.", strings.Join(slices.Sorted(slices.Values(r.Rebound)), ", ")))
	}
	return strings.Join(lines, "\n")
}
