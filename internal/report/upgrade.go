package report

import (
	"fmt"
	"strings"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/textio"
)

// Upgraded confirms "upgrade".
func Upgraded(u admin.Upgraded) string {
	text := fmt.Sprintf("Upgraded from %s to %s, which is process %d. %s stayed up.",
		u.From.Version, u.To.Version, u.To.PID, textio.Count(u.Kept, "connection"))
	if u.Piped > 0 {
		text += fmt.Sprintf("\nAn older process still carries %s, since TLS and WebSocket cannot be handed over; see 'status'.",
			textio.Count(u.Piped, "connection"))
	}
	if u.Connecting > 0 {
		text += fmt.Sprintf("\n%s had no connection to keep, and will connect.", textio.Count(u.Connecting, "network"))
	}
	return text
}

// processes says which versions run, and which of the networks pass through each old one.
func processes(list admin.Networks) string {
	var lines []string
	for i, p := range list.Processes {
		through := 0
		for _, n := range list.Networks {
			if n.Via == p.PID {
				through++
			}
		}
		job := "serves"
		switch {
		case through > 0:
			job = "still carries " + textio.Count(through, "connection") + "; 'network reconnect' moves one to the new version"
		case i > 0:
			job = "is an older process, and carries no connection listed here"
		}
		lines = append(lines, fmt.Sprintf("Sluice %s (process %d) %s.", p.Version, p.PID, job))
	}
	return strings.Join(lines, "\n")
}
