package rules

import "strings"

// Tag names the message tag in which a bouncer gives a client its [Decision], and the capability that asks for it.
const Tag = "sluice/attention"

// TagValue returns d as the value of a [Tag], or "" if the message needs none.
func (d Decision) TagValue() string {
	switch {
	case d.Highlight && d.Notify:
		return "highlight,notify"
	case d.Highlight:
		return "highlight"
	case d.Notify:
		return "notify"
	default:
		return ""
	}
}

// ParseTag undoes [Decision.TagValue]. It passes over words that it does not know.
func ParseTag(value string) (d Decision) {
	for word := range strings.SplitSeq(value, ",") {
		d.Highlight, d.Notify = d.Highlight || word == "highlight", d.Notify || word == "notify"
	}
	return d
}

// The scopes of a rule in the SLUICE command, other than a channel's name.
const (
	everywhere  = "all"
	thisNetwork = "network"
)

// Params returns r as the SLUICE command has it: its kind, scope and match.
func (r Rule) Params() []string {
	scope := r.Channel
	if r.Network == "" {
		scope = everywhere
	} else if scope == "" {
		scope = thisNetwork
	}
	return []string{string(r.Kind), scope, r.Match}
}

// FromParams undoes [Rule.Params] on a connection to a network. It reports false if there are too few.
func FromParams(params []string, network string) (Rule, bool) {
	if len(params) < 3 {
		return Rule{}, false
	}
	r := Rule{Kind: Kind(params[0]), Match: params[2], Network: network}
	if scope := params[1]; scope == everywhere {
		r.Network = ""
	} else if scope != thisNetwork {
		r.Channel = scope
	}
	return r, true
}
