package web

import (
	"cmp"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/rules"
)

var (
	ruleKinds = []option{{string(rules.Highlight), "Highlight"}, {string(rules.Ignore), "Ignore"}}
	levels    = []option{{string(rules.All), "All messages"}, {string(rules.Mentions), "Mentions"}, {string(rules.Nothing), "Nothing"}}
)

func showRules(r *request) error {
	networks, networksErr := networkOptions(r)
	list, err := run(r, admin.ListRules{})
	if err := cmp.Or(networksErr, err); err != nil {
		return err
	}
	return r.render("rules", "Rules", struct {
		paged[rules.Rule]
		Kinds, Networks []option
	}{pageOf(r.form, "/rules", list.Rules), ruleKinds, orAllNetworks(networks)})
}

func (r *request) rule() admin.AddRule {
	return admin.AddRule{Scope: r.scope(), Channel: r.form.Get("channel"), Kind: rules.Kind(r.form.Get("kind")), Match: r.form.Get("text")}
}

func addRule(r *request) error {
	add := r.rule()
	added, err := run(r, add)
	switch {
	case err == nil:
		return r.done("/rules", "Added the %s of %s.", added.Kind, added.Match)
	case add.Channel != "" && rules.Rule{Kind: add.Kind, Match: add.Match}.Validate() == nil:
		return r.reject("channel", err, showRules)
	default:
		return r.reject("text", err, showRules)
	}
}

func confirmRemoveRule(r *request) error {
	rule := rules.Rule{Network: r.form.Get("network"), Channel: r.form.Get("channel")}
	return r.confirm("Remove this rule?", confirmation{
		Detail: "The " + r.form.Get("kind") + " of " + r.form.Get("text") + " " + rule.Where() + " will end on all your devices.", Button: "Remove the rule", Back: "/rules",
	})
}

func removeRule(r *request) error {
	removed, err := run(r, admin.RemoveRule(r.rule()))
	if err != nil {
		return err
	}
	return r.done("/rules", "Removed the %s of %s.", removed.Kind, removed.Match)
}

func showLevels(r *request) error {
	networks, networksErr := networkOptions(r)
	list, err := run(r, admin.ListLevels{})
	if err := cmp.Or(networksErr, err); err != nil {
		return err
	}
	return r.render("levels", "Rules", struct {
		paged[admin.Level]
		Levels, Networks []option
	}{pageOf(r.form, "/rules/levels", list.Levels), levels, networks})
}

func setLevel(r *request) error {
	set, err := run(r, admin.SetLevel{Scope: r.scope(), Buffer: r.form.Get("buffer"), Level: r.form.Get("level")})
	if err != nil {
		return r.reject("buffer", err, showLevels)
	}
	return r.done("/rules/levels", "The level of %s is now %q.", set.Buffer, set.Level)
}
