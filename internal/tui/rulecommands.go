package tui

import (
	"errors"
	"strings"

	"example.com/sluice/internal/chat"
	"example.com/sluice/internal/rules"
)

// ruleCommands choose what is highlighted, who is ignored and what notifies.
func ruleCommands() []command {
	return []command{
		{"highlight", "[WHERE] [WORDS|/PATTERN/]", "count words as a mention, or list them; WHERE is -all, -network or #CHANNEL", addRules(rules.Highlight)},
		{"unhighlight", "[WHERE] WORDS|/PATTERN/", "remove a highlight", removeRules(rules.Highlight)},
		{"ignore", "[WHERE] [NICK|MASK|account:NAME]", "hide what someone says, or list who is ignored", addRules(rules.Ignore)},
		{"unignore", "[WHERE] NICK|MASK|account:NAME", "stop ignoring someone", removeRules(rules.Ignore)},
		{"notify", "[all|mentions|nothing|default]", "choose or show which of the buffer's messages alert you", setLevel},
	}
}

// parseRules reads a command's arguments. Unless they say where, a highlight is for all networks and an ignore for this one.
func parseRules(n *chat.Network, kind rules.Kind, args string) (list []rules.Rule) {
	r := rules.Rule{Kind: kind, Network: n.Name}
	switch first, rest, _ := strings.Cut(args, " "); {
	case first == "-all":
		r.Network, args = "", rest
	case first == "-network":
		args = rest
	case rest != "" && n.IsChannel(first):
		r.Channel, args = first, rest
	case kind == rules.Highlight:
		r.Network = ""
	}
	matches := strings.Fields(args)
	if kind == rules.Highlight && len(matches) > 0 {
		matches = []string{strings.TrimSpace(args)} // a phrase
	}
	for _, r.Match = range matches {
		list = append(list, r)
	}
	return list
}

func addRules(kind rules.Kind) action {
	return func(u *ui, b *chat.Buffer, args string) error {
		list := parseRules(b.Network, kind, args)
		if len(list) == 0 {
			t := b.Network.Rules.List(kind)
			u.overlay = &tablePage{table: t.Table, verb: "remove", act: func(key string) { t.Remove(key, u.setStatus) }}
		}
		for _, r := range list {
			if kind == rules.Ignore && b.Network.IsChannel(r.Match) {
				return errors.New("only people can be ignored; /mute silences a channel")
			}
			if err := r.Validate(); err != nil {
				return err
			}
			b.Network.Rules.Add(r, u.setStatus)
		}
		return nil
	}
}

func removeRules(kind rules.Kind) action {
	return func(u *ui, b *chat.Buffer, args string) error {
		list := parseRules(b.Network, kind, args)
		if len(list) == 0 {
			return errors.New("name the rule to remove; /" + string(kind) + " lists them")
		}
		for _, r := range list {
			b.Network.Rules.Remove(r, u.setStatus)
		}
		return nil
	}
}

func setLevel(u *ui, b *chat.Buffer, name string) (err error) {
	var level rules.Level
	if name != "" {
		if level, err = rules.ParseLevel(name); err != nil {
			return err
		}
	}
	return b.SetLevel(level, u.setStatus)
}
