package rules

import (
	"net/netip"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/sluice/internal/hostmask"
	"example.com/sluice/ircstate"
)

var accountPrefixes = []string{"account:", "$a:"}

// ignores matches people against nicks, accounts and masks. A mask is tried only on someone who has its longest literal.
type ignores struct {
	nicks, accounts nameSet
	masks           index[string]
	ranges          []addressRange
	// unindexed holds the masks that have no literal, and accounts with wildcards.
	unindexed []string
}

// A nameSet holds folded names.
type nameSet map[string]bool

func (s *nameSet) add(name string) {
	if *s == nil {
		*s = nameSet{}
	}
	(*s)[name] = true
}

// An addressRange is a mask whose host is in CIDR form.
type addressRange struct {
	addresses netip.Prefix
	mask      string
}

func (ig *ignores) addNick(nick string, mapping ircstate.CaseMapping) {
	ig.nicks.add(mapping.Fold(nick))
}

func (ig *ignores) add(who string, mapping ircstate.CaseMapping) {
	mask := hostmask.Complete(who)
	account, isAccount := hostmask.CutPrefix(who, accountPrefixes)
	_, host, _ := strings.Cut(mask, "@")
	addresses, notRange := netip.ParsePrefix(host)
	switch literal := longestLiteral(mask); {
	case hostmask.IsNick(who):
		ig.addNick(who, mapping)
	case isAccount && !strings.ContainsAny(account, "*?"):
		ig.accounts.add(mapping.Fold(account))
	case notRange == nil:
		ig.ranges = append(ig.ranges, addressRange{addresses, mask})
	case isAccount || literal == "":
		ig.unindexed = append(ig.unindexed, mask)
	default:
		ig.masks.add(literal, mask)
	}
}

// longestLiteral returns the longest run of ASCII that one part of a mask must match as it stands.
func longestLiteral(mask string) (longest string) {
	if strings.ContainsFunc(mask, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return "" // the server may fold it to other letters
	}
	for run := range strings.FieldsFuncSeq(mask, func(r rune) bool { return strings.ContainsRune("*?!@$#", r) }) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	return longest
}

func (ig *ignores) match(p *hostmask.Person, mapping ircstate.CaseMapping) bool {
	nick := mapping.Fold(p.Nick)
	if ig.nicks[nick] || p.Account != "" && ig.accounts[mapping.Fold(p.Account)] {
		return true
	}
	if isServer(*p) {
		return false
	}
	matches := func(mask string) bool {
		return hostmask.Syntax{Mapping: mapping, Account: accountPrefixes}.Matches(mask, *p)
	}
	for _, part := range [...]string{nick, p.User, p.Host} {
		for _, mask := range ig.masks.find(part) {
			if matches(mask) {
				return true
			}
		}
	}
	if ig.ranges != nil {
		address, _ := netip.ParseAddr(p.Host) // no range contains the zero address
		if slices.ContainsFunc(ig.ranges, func(r addressRange) bool { return r.addresses.Contains(address) && matches(r.mask) }) {
			return true
		}
	}
	return slices.ContainsFunc(ig.unindexed, matches)
}
