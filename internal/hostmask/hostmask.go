// Package hostmask chooses and matches the masks by which IRC names people,
// such as *!*@example.org and $a:account.
package hostmask

import (
	"net/netip"
	"regexp"
	"strings"

	"example.com/sluice/ircstate"
)

// A Person is what a mask is matched against. What is unknown is empty.
type Person struct {
	Nick, User, Host, Account string
}

// A Syntax is one server's way of reading masks.
type Syntax struct {
	Mapping ircstate.CaseMapping
	// Account lists the prefixes of a mask that names an account, the one to send first.
	Account []string
}

var (
	// sharedHost matches the hosts of gateways on which strangers differ only by their user name.
	sharedHost = regexp.MustCompile(`(?i)(^|\.)(irccloud\.com|mibbit\.com|kiwiirc\.com|matrix\.org)$|^(gateway|nat)/.*/(x-[a-z]+|session)$`)
	// sessionCloak matches the end of a gateway's cloak, which changes with each connection.
	sessionCloak = regexp.MustCompile(`/(x-[a-z]+|session)$`)
	extban       = regexp.MustCompile(`^([$~]~?[A-Za-z-]+(:|$)|!?[A-Za-z-]+:)`)
)

// IsNick reports whether text can only be a nick, and not a mask or a host.
func IsNick(text string) bool { return !strings.ContainsAny(text, "!@*?:$~./") }

// Complete fills in the parts that a mask leaves out, as servers do.
func Complete(mask string) string {
	_, notAddress := netip.ParseAddr(strings.Split(mask, "/")[0])
	hasUser, hasHost := strings.Contains(mask, "!"), strings.Contains(mask, "@")
	switch {
	case hasUser && hasHost, notAddress != nil && extban.MatchString(mask):
		return mask
	case hasHost:
		return "*!" + mask
	case hasUser:
		return mask + "@*"
	case strings.ContainsAny(mask, ".:/"):
		return "*!*@" + mask
	default:
		return mask + "!*@*"
	}
}

// For returns the mask that p would find hardest to evade, of those that spare self.
func (s Syntax) For(p, self Person) string {
	var masks []string
	if p.Account != "" && len(s.Account) > 0 {
		masks = append(masks, s.Account[0]+p.Account)
	}
	switch {
	case p.Host == "":
	case sharedHost.MatchString(p.Host):
		masks = append(masks, "*!"+p.User+"@"+sessionCloak.ReplaceAllString(p.Host, "/*"))
	case strings.HasPrefix(p.User, "~"): // no ident server vouches for it, and Ergo gives everyone the same
		masks = append(masks, "*!*@"+p.Host, p.Nick+"!*@"+p.Host)
	default:
		masks = append(masks, "*!*@"+p.Host, "*!"+p.User+"@"+p.Host, p.Nick+"!*@"+p.Host)
	}
	for _, mask := range masks {
		if !s.Matches(mask, self) {
			return mask
		}
	}
	return p.Nick + "!*@*"
}

// Matches reports whether a complete mask covers p. Of extended bans, it knows only those of accounts.
func (s Syntax) Matches(mask string, p Person) bool {
	mask, _, _ = strings.Cut(mask, "$#") // Solanum's ban that forwards to a channel
	match := func(pattern, text string) bool { return glob(s.fold(pattern), s.fold(text)) }
	if account, ok := CutPrefix(mask, s.Account); ok {
		return p.Account != "" && match(account, p.Account)
	}
	nick, rest, _ := strings.Cut(mask, "!")
	user, host, complete := strings.Cut(rest, "@")
	return complete && match(nick, p.Nick) && match(user, p.User) && (match(host, p.Host) || inRange(host, p.Host))
}

func (s Syntax) fold(text string) string {
	if text = s.Mapping.Fold(text); s.Mapping == ircstate.PRECIS {
		return strings.ToLower(text) // the profile rejects some masks, such as É*, and so leaves their case
	}
	return text
}

// CutPrefix returns mask without whichever of prefixes it has, and whether it had one.
func CutPrefix(mask string, prefixes []string) (string, bool) {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(mask, prefix); ok {
			return rest, true
		}
	}
	return mask, false
}

func inRange(cidr, host string) bool {
	network, badRange := netip.ParsePrefix(cidr)
	address, badAddress := netip.ParseAddr(host)
	return badRange == nil && badAddress == nil && network.Contains(address)
}

// glob matches * and ?. Unlike in path.Match, slashes and brackets are ordinary, as they are in cloaks and nicks.
func glob(pattern, text string) bool {
	p, t, star, resume := 0, 0, -1, 0
	for t < len(text) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume = p, t
			p++
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == text[t]):
			p, t = p+1, t+1
		case star >= 0:
			resume++
			p, t = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}
