package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"example.com/sluice/internal/importer"
	"example.com/sluice/internal/textio"
)

// Import prints what "import" did to out, and its warnings to stderr.
func Import(result importer.Result, out, stderr io.Writer) error {
	var lines []string
	if result.DryRun {
		lines = append(lines, "Without --dry-run, the import would report:")
	}
	for _, config := range result.Configs {
		for _, item := range config.Items {
			lines = append(lines, configItem(item))
		}
		if len(config.NotImported) > 0 {
			lines = append(lines, "Not carried over:")
		}
		for _, text := range config.NotImported {
			lines = append(lines, sentence("  - %s", text))
		}
	}
	for _, soju := range result.Soju {
		lines = append(lines, sojuTotals(soju))
	}
	if logs := result.Logs; logs != nil {
		for _, network := range logs.OnlyNetworks {
			fmt.Fprintln(stderr, sentence("These went to %s, your only network, though their paths name another or none.", network))
		}
		lines = append(lines, logTotals(logs)...)
	}
	_, err := io.WriteString(out, strings.Join(append(lines, ""), "\n"))
	return err
}

func configItem(item importer.ConfigItem) string {
	switch {
	case item.Network == "" && item.Existed:
		return sentence("The user %s is here already, and keeps their password and role.", item.User)
	case item.Network == "":
		return sentence("Added the user %s.", item.User)
	case item.Existed:
		return sentence("The network %s/%s is here already, and is unchanged.", item.User, item.Network)
	default:
		return sentence("Added the network %s/%s, with %s.", item.User, item.Network, textio.Count(item.Channels, "channel"))
	}
}

func logTotals(logs *importer.LogResult) []string {
	const commonest = 5
	var zones []string
	for _, z := range logs.Zones {
		zone := z.Zone.String()
		if z.Zone == time.Local {
			zone = "this machine's zone"
		}
		if z.User != "" {
			zone += " for " + z.User
		}
		zones = append(zones, zone)
	}
	imported := fmt.Sprintf("Imported %d messages and events from %s", logs.Added, textio.Count(logs.Files, "file"))
	if len(zones) > 0 {
		imported += sentence(", with local times in %s", strings.Join(zones, ", "))
	}
	lines := []string{fmt.Sprintf("%s; %d were already there.", imported, logs.Duplicates)}
	if logs.PassedOver > 0 {
		lines = append(lines, "Passed over "+textio.Count(logs.PassedOver, "file")+", named above.")
	}
	skipped := "Skipped " + textio.Count(logs.Skipped, "line") + " that Sluice does not import."
	if logs.Skipped > 0 {
		skipped += " The commonest:"
	}
	lines = append(lines, skipped)
	for _, kind := range logs.SkippedKinds[:min(len(logs.SkippedKinds), commonest)] {
		lines = append(lines, sentence("  - %s %s, the first at %s", textio.Count(kind.Count, "line"), kind.Description, kind.First))
	}
	return lines
}

// PassedOver returns a function that names a file which an import leaves out. With overBar, it writes over the progress bar.
func PassedOver(stderr io.Writer, overBar bool) func(path string, reason error) {
	return func(path string, reason error) {
		if overBar {
			fmt.Fprint(stderr, "\r\x1b[K")
		}
		fmt.Fprintln(stderr, sentence("Passed over %s: %s.", path, reason.Error()))
	}
}

// ProgressBar returns a function that draws an import's progress on a terminal.
func ProgressBar(terminal io.Writer) func(done, total int64) {
	const width = 40
	drawn := -1
	return func(done, total int64) {
		percent := int(done * 100 / max(total, 1))
		if percent == drawn {
			return
		}
		drawn = percent
		fmt.Fprintf(terminal, "\r[%-*s] %3d%%", width, strings.Repeat("=", percent*width/100), percent)
		if done == total {
			fmt.Fprintln(terminal)
		}
	}
}
