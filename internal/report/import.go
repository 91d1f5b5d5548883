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
	for _, file := range result.Ignored {
		fmt.Fprintln(stderr, sentence("Ignored %s", file))
	}
	if logs := result.Logs; logs != nil {
		if logs.OnlyNetwork != "" {
			fmt.Fprintf(stderr, "These went to %s, your only network.\n", logs.OnlyNetwork)
		}
		lines = append(lines, logTotals(logs))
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

func logTotals(logs *importer.LogResult) string {
	zone := logs.Zone.String()
	if logs.Zone == time.Local {
		zone = "this machine's zone"
	}
	text := fmt.Sprintf("Imported %d messages and events from %s, with local times in %s; %d were already there.\nSkipped %s that Sluice does not import",
		logs.Added, textio.Count(logs.Files, "file"), zone, logs.Duplicates, textio.Count(logs.Skipped, "line"))
	if logs.Skipped > 0 {
		text += sentence(", the first at %s", logs.FirstSkipped)
	}
	return text + "."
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
