package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
	"example.com/sluice/internal/rules"
)

func (a *app) highlightCommand() *cobra.Command {
	return a.rulesCommand(rules.Highlight, help{
		use: "highlight", short: "Choose words and patterns that count as a mention of you",
		long: "Your nick always counts. A word or a phrase matches whole words, in any case.\nText between slashes is an RE2 pattern.",
	}, help{
		use: "add WORD|/PATTERN/", short: "Highlight a word, a phrase or a pattern",
		example: "sluice highlight add sluice\nsluice highlight add '/deploy(ed|ing)?/' --network work --channel '#ops'",
	}, help{use: "remove WORD|/PATTERN/", short: "Remove a highlight", example: "sluice highlight remove sluice"})
}

func (a *app) ignoreCommand() *cobra.Command {
	return a.rulesCommand(rules.Ignore, help{
		use: "ignore", short: "Hide what some people say, on all your devices",
		long: "Their messages are still stored: 'search' and 'export' have them, and they are back in\nyour history once you remove the rule.",
	}, help{
		use: "add NICK|MASK|account:NAME", short: "Ignore a nick, a mask or an account",
		example: "sluice ignore add '*!*@spam.example'\nsluice ignore add account:troll --network libera",
	}, help{use: "remove NICK|MASK|account:NAME", short: "Stop ignoring someone", example: "sluice ignore remove account:troll --network libera"})
}

func (a *app) rulesCommand(kind rules.Kind, about, adding, removing help) *cobra.Command {
	list, add, remove := admin.ListRules{Kind: kind}, admin.AddRule{Kind: kind}, admin.RemoveRule{Kind: kind}
	cmd := group(about,
		listing(a, help{use: "list", short: "List the rules, and where each holds", example: "sluice " + about.use + " list"}, &list, report.Rules),
		action(a, adding, &add, report.RuleAdded, &add.Match),
		action(a, removing, &remove, report.RuleRemoved, &remove.Match))
	sharedFlag(cmd, "user", userUsage, &list.User, &add.User, &remove.User)
	sharedFlag(cmd, "network", "only on this `NETWORK`, and not on all", &list.Network, &add.Network, &remove.Network)
	sharedFlag(cmd, "channel", "only in this `CHANNEL`", &list.Channel, &add.Channel, &remove.Channel)
	return cmd
}

func (a *app) notifyCommand() *cobra.Command {
	var list admin.ListLevels
	var set admin.SetLevel
	cmd := group(help{
		use: "notify", short: "Choose which messages of a channel or a conversation alert you",
		long: "By default a channel notifies for mentions, and a private conversation for all.\nThe level nothing is the same as muting it in a client.",
	},
		listing(a, help{use: "list", short: "List the levels that are not the default", example: "sluice notify list"}, &list, report.Levels),
		action(a, help{
			use: "set CHANNEL|NICK LEVEL", short: "Notify for all, mentions, nothing or the default", example: "sluice notify set '#ops' all",
		}, &set, report.LevelSet, &set.Buffer, &set.Level))
	return withScope(cmd, &list.Scope, &set.Scope)
}
