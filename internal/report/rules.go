package report

import (
	"cmp"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/rules"
)

// Rules returns the table of "highlight list" and "ignore list".
func Rules(list admin.Rules) string {
	if len(list.Rules) == 0 {
		return "There are no such rules."
	}
	rows := [][]string{{"MATCH", "NETWORK", "CHANNEL"}}
	for _, r := range list.Rules {
		rows = append(rows, []string{r.Match, cmp.Or(r.Network, "(all)"), cmp.Or(r.Channel, "(all)")})
	}
	return table(rows)
}

// RuleAdded confirms "highlight add" and "ignore add".
func RuleAdded(r rules.Rule) string { return sentence("Now %s %s.", r.Action(), r.Where()) }

// RuleRemoved confirms "highlight remove" and "ignore remove".
func RuleRemoved(r rules.Rule) string { return sentence("No longer %s %s.", r.Action(), r.Where()) }

// Levels returns the table of "notify list".
func Levels(list admin.Levels) string {
	if len(list.Levels) == 0 {
		return "Every channel notifies for mentions, and every private conversation for all."
	}
	rows := [][]string{{"NETWORK", "BUFFER", "NOTIFIES FOR"}}
	for _, l := range list.Levels {
		rows = append(rows, []string{l.Network, l.Buffer, string(l.Level)})
	}
	return table(rows)
}

// LevelSet confirms "notify set".
func LevelSet(l admin.Level) string {
	return sentence("%s on %s %s.", l.Buffer, l.Network, l.Level.Effect())
}
