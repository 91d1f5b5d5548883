package report

import (
	"strconv"
	"strings"
	"time"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/importer"
	"example.com/sluice/internal/textio"
	"example.com/sluice/internal/upload"
)

// ImportRun returns what follows the report of [Import]: where a dry run's history would go and whose limit it would pass, or how to undo a real one.
func ImportRun(result importer.Result) string {
	switch {
	case result.ID != "":
		return sentence("To undo this import, run 'sluice imports undo %s'.", result.ID) + "\n"
	case !result.DryRun:
		return ""
	}
	var text strings.Builder
	for _, p := range result.Places {
		text.WriteString(sentence("%s/%s %s: %s new, %d already there, from %s to %s", p.User, p.Network, p.Buffer,
			textio.Count(p.Added, "line"), p.Duplicates, toMinute(p.First.Time()), toMinute(p.Last.Time())) + "\n")
	}
	for _, f := range result.OverLimit {
		text.WriteString(sentence("The history of %s has %s, and this would add about %s, which passes its limit of %s. An import stops once the history is full; raise the limit first, with 'sluice user set %s --history SIZE'.",
			f.User, upload.FormatSize(f.Used), upload.FormatSize(f.Added), upload.FormatSize(f.Limit), f.User) + "\n")
	}
	return text.String() + "This was a dry run, so nothing has changed.\n"
}

func toMinute(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// Imports prints the result of "imports".
func Imports(result importer.Imports) string {
	list := result.Imports
	if len(list) == 0 {
		return "There is no import to undo."
	}
	lines := make([]string, len(list))
	for i, im := range list {
		records := "not finished"
		if im.Ended {
			records = textio.Count(im.Records, "line")
		}
		lines[i] = sentence("%s  %s  %s, %s, %s  %s", im.ID, toMinute(im.Started),
			textio.Count(im.Users, "user"), textio.Count(im.Networks, "network"), records, strings.Join(im.Paths, " "))
	}
	return strings.Join(lines, "\n")
}

// UndoPlan says what "imports undo" is about to remove.
func UndoPlan(u importer.Undone) string {
	lines := []string{"Undoing this import deletes:", "  - " + textio.Count(u.Records, "line") + " of history"}
	for _, name := range u.Networks {
		lines = append(lines, sentence("  - the network %s, with its settings and channels", name))
	}
	for _, name := range u.Users {
		lines = append(lines, sentence("  - the user %s", name))
	}
	for _, kept := range u.Kept {
		lines = append(lines, sentence("It keeps %s, which %s.", kept.Name, kept.Reason))
	}
	return strings.Join(lines, "\n")
}

// Undone prints the result of "imports undo".
func Undone(u importer.Undone) string {
	text := sentence("Deleted %s, %s and %s.", textio.Count(u.Records, "line"), textio.Count(len(u.Networks), "network"), textio.Count(len(u.Users), "user"))
	if len(u.Kept) > 0 {
		text += " Kept " + strconv.Itoa(len(u.Kept)) + "; 'network remove' and 'user remove' delete those with all that they hold."
	}
	return text
}

// ForgetPlan says what "forget" is about to delete.
func ForgetPlan(f admin.Forgotten) string {
	if f.Lines == 0 {
		return sentence("%s on %s/%s has no lines in that range.", f.Buffer, f.User, f.Network)
	}
	return sentence("This deletes %s of %s on %s/%s, from %s to %s, for good.", textio.Count(f.Lines, "line"), f.Buffer, f.User, f.Network, toMinute(f.First), toMinute(f.Last))
}

// Forgotten prints the result of "forget".
func Forgotten(f admin.Forgotten) string {
	return sentence("Deleted %s. 'sluice compact' erases their last traces from the disk.", textio.Count(f.Lines, "line"))
}
