// Package rules decides what a message means to the user: whether it is
// ignored, whether it is a highlight, and whether it should notify. The bouncer
// uses it, and so does the terminal client when it is directly on a server.
//
// A [Set] never changes, and is safe for concurrent use.
package rules

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/sluice/internal/hostmask"
	"example.com/sluice/wire"
)

// The limits on one user's rules.
const (
	MaxRules    = 1000
	MaxPatterns = 100
	// MaxLength bounds a rule's match, and its channel, in bytes.
	MaxLength = 200
)

// A Kind says what a [Rule] does.
type Kind string

// The kinds of rule.
const (
	Highlight Kind = "highlight"
	Ignore    Kind = "ignore"
)

// A Rule highlights some text, or ignores some people.
type Rule struct {
	Kind Kind `json:"kind"`
	// Match is, for a highlight, a word, a phrase or a /pattern/. For an ignore it is a nick, a mask or account:NAME.
	Match string `json:"match"`
	// Network and Channel limit where the rule holds. Each is empty for all.
	Network string `json:"network"`
	Channel string `json:"channel"`
}

// Validate says what is wrong with r, if anything.
func (r Rule) Validate() error {
	switch {
	case r.Kind != Highlight && r.Kind != Ignore:
		return fmt.Errorf("a rule is a highlight or an ignore, not %q", r.Kind)
	case strings.TrimSpace(r.Match) == "":
		return errors.New("the rule is empty")
	case len(r.Match) > MaxLength || len(r.Channel) > MaxLength:
		return fmt.Errorf("a rule and its channel may each have %d bytes", MaxLength)
	case !isText(r.Match) || !isText(r.Channel):
		return errors.New("a rule must be UTF-8 text without control or formatting codes")
	case r.Channel != "" && (!isChannel(r.Channel) || strings.ContainsAny(r.Channel, " ,")):
		return fmt.Errorf("%q is not the name of a channel", r.Channel)
	case r.Kind == Ignore:
		return validateIgnore(r.Match)
	case withFlags.MatchString(r.Match):
		return errors.New("a pattern takes no flags after its last slash; it disregards case unless it begins with (?-i)")
	}
	if source, ok := r.pattern(); ok {
		_, err := compilePattern(source)
		return err
	}
	return nil
}

// withFlags matches a pattern as Perl and JavaScript write it, which would otherwise be taken for a word.
var withFlags = regexp.MustCompile(`^/.+/[gimu]{1,3}$`)

func isText(s string) bool { return utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl) }

func isChannel(name string) bool { return strings.ContainsAny(name[:1], "#&+!") }

func validateIgnore(who string) error {
	account, isAccount := hostmask.CutPrefix(who, accountPrefixes)
	switch mask := hostmask.Complete(who); {
	case who[0] == '#' || who[0] == '&':
		return errors.New("only people can be ignored; to silence a channel, set it to notify for nothing")
	case who[0] == '/':
		return errors.New("an ignore cannot be a pattern; give a nick, a mask such as *!*@example.org, or account:NAME")
	case !wire.IsWord(who), strings.Contains(who, ","), isAccount && account == "",
		!isAccount && (strings.Count(mask, "!") != 1 || strings.Count(mask, "@") != 1 || strings.Index(mask, "@") < strings.Index(mask, "!")):
		return fmt.Errorf("%q is not a nick, a mask such as *!*@example.org, or account:NAME", who)
	default:
		return nil
	}
}

// pattern returns the regular expression of a highlight that is written between slashes.
func (r Rule) pattern() (source string, ok bool) {
	if r.Kind != Highlight || len(r.Match) < 2 || r.Match[0] != '/' {
		return "", false
	}
	return strings.CutSuffix(r.Match[1:], "/")
}

// IsNick reports whether r ignores one nick.
func (r Rule) IsNick() bool { return r.Kind == Ignore && hostmask.IsNick(r.Match) }

// SameMatch reports whether two rules do the same, wherever each holds.
func (r Rule) SameMatch(other Rule) bool {
	if _, isPattern := r.pattern(); isPattern {
		return r.Kind == other.Kind && r.Match == other.Match // \d is not \D
	}
	return r.Kind == other.Kind && strings.EqualFold(r.Match, other.Match)
}

// Same reports whether two rules do the same in the same place.
func (r Rule) Same(other Rule) bool {
	return r.SameMatch(other) && r.Network == other.Network && strings.EqualFold(r.Channel, other.Channel)
}

// HoldsIn reports whether r holds in a channel of a network. An empty name stands for any.
func (r Rule) HoldsIn(network, channel string) bool {
	return (network == "" || r.Network == "" || r.Network == network) && (channel == "" || r.Channel == "" || strings.EqualFold(r.Channel, channel))
}

// Action says in words what r does, such as "ignoring bo".
func (r Rule) Action() string {
	if r.Kind == Ignore {
		return "ignoring " + r.Match
	}
	return "highlighting " + r.Match
}

// Where says in words where r holds, such as "in #go on libera".
func (r Rule) Where() string {
	switch {
	case r.Network == "":
		return "on all networks"
	case r.Channel == "":
		return "on " + r.Network
	default:
		return "in " + r.Channel + " on " + r.Network
	}
}

// Add returns list with r, unless it has r already. It refuses a rule that is invalid or over a limit.
func Add(list []Rule, r Rule) ([]Rule, error) {
	if err := r.Validate(); err != nil {
		return list, err
	}
	patterns := 0
	for _, other := range list {
		if other.Same(r) {
			return list, nil
		}
		if _, ok := other.pattern(); ok {
			patterns++
		}
	}
	if len(list) >= MaxRules {
		return list, fmt.Errorf("a user may have %d rules; remove one first", MaxRules)
	}
	if _, ok := r.pattern(); ok && patterns >= MaxPatterns {
		return list, fmt.Errorf("a user may have %d patterns; remove one first", MaxPatterns)
	}
	return append(list, r), nil
}

// Find returns the index of r in list. If r is not there but holds elsewhere, the error says where.
func Find(list []Rule, r Rule) (int, error) {
	err := fmt.Errorf("there is no %s of %s", r.Kind, r.Match)
	for i, other := range list {
		if other.Same(r) {
			return i, nil
		}
		if other.SameMatch(r) {
			err = fmt.Errorf("there is no %s of %s %s, but there is one %s", r.Kind, r.Match, r.Where(), other.Where())
		}
	}
	return -1, err
}
