// Package quirks holds what Sluice knows of particular servers and
// services: their flood limits, how they refuse a line, and where they bend
// the protocol. docs/networks.md is its page in the manual.
//
// It has no state, so everything here may be used concurrently.
package quirks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/sluice/internal/flood"
)

// A Family is a kind of server software, with its forks.
type Family struct {
	// Name is what --throttle calls it.
	Name string
	// version matches the version in 004, or for a server that gives none its name.
	version *regexp.Regexp
	// Flood holds the limits that its source or its example configuration sets.
	Flood flood.Rules

	// SlowReplies is set if its throttle can keep a reply back for half a minute.
	SlowReplies bool
	// NoQueries is set if it has no WHO or MODE.
	NoQueries bool
	// LoginMode is the user mode that shows a login, where 900 may not.
	LoginMode byte
	// LateCertificateLogin is set if services log in a client certificate only after the welcome.
	LateCertificateLogin bool
	// PasswordFirst is set if NickServ takes IDENTIFY's password before the account.
	PasswordFirst bool
}

// MaxUnread is how many bytes of ours a server may have and not have read.
// ircu drops a client at 1,024 and IRCnet at 1,000, whatever the commands; the
// rest is room for a PING, a PONG and a QUIT.
const MaxUnread = 880

// Solanum and its ancestors count the messages to each target from everyone on
// the server. The count drains by 1 a second, and from 10 (8 if it is not
// configured) they drop messages until it is back at 0.
var ratboxTargets = flood.Rate{Burst: 5, Every: time.Second}

// Twitch counts over 30 and 10 seconds. The extra second is for jitter on the way.
var (
	twitchMessages  = flood.Quota{Count: 20, Per: 31 * time.Second}
	twitchModerator = flood.Quota{Count: 100, Per: 31 * time.Second}
	twitchJoins     = flood.Quota{Count: 20, Per: 11 * time.Second}
)

// ErgoBurst is how many commands Ergo reads before it spaces them out.
const ErgoBurst = 5

// Unknown stands for a server that is none of the families. It keeps within
// the limits of them all, and leaves the pace of reading to the replies.
var Unknown = &Family{Flood: flood.Rules{
	Throttle: Fast, PerTarget: ratboxTargets, Shared: true, NewTargets: true, Messages: twitchMessages, Joins: twitchJoins,
}}

// Ergo can have its throttle switched off, which the engine tests for.
var Ergo = &Family{Name: "ergo", version: regexp.MustCompile(`^ergo`), Flood: flood.Rules{Throttle: ergoThrottle}}

// families are tried in order.
var families = []*Family{
	Ergo,
	{Name: "unrealircd", version: regexp.MustCompile(`^unrealircd`), Flood: counting(unrealThrottle), LoginMode: 'r'},
	{Name: "inspircd", version: regexp.MustCompile(`^inspircd`), Flood: counting(inspircdThrottle), LoginMode: 'r'},
	{Name: "ngircd", version: regexp.MustCompile(`^ngircd`), Flood: counting(ngircdThrottle), LoginMode: 'R'},
	{
		Name: "oftc", version: regexp.MustCompile(`^hybrid-.*oftc`),
		Flood:     flood.Rules{Throttle: ratboxThrottle, PerTarget: ratboxTargets, Shared: true},
		LoginMode: 'R', LateCertificateLogin: true, PasswordFirst: true,
	},
	{
		// Version 8 starts its count afresh every 2 seconds.
		Name: "hybrid", version: regexp.MustCompile(`^(ircd-)?hybrid-(\d:)?8`),
		Flood:     flood.Rules{Throttle: ratboxThrottle, PerTarget: flood.Rate{Burst: 3, Every: time.Second / 2}, Shared: true},
		LoginMode: 'r',
	},
	{
		Name: "solanum", version: regexp.MustCompile(`solanum|charybdis|ircd-seven|ratbox|hybrid`),
		Flood: flood.Rules{Throttle: ratboxThrottle, PerTarget: ratboxTargets, Shared: true},
	},
	{
		Name: "ircu", version: regexp.MustCompile(`^u2\.10|snircd|nefarious`),
		Flood: flood.Rules{Throttle: penalty(4*time.Second, ircuCost), CountsRegistration: true, NewTargets: true}, SlowReplies: true,
	},
	{
		Name: "ircnet", version: regexp.MustCompile(`^2\.1[01]\.\d`),
		Flood: counting(penalty(4*time.Second, ircnetCost)), SlowReplies: true,
	},
	{
		Name: "twitch", version: regexp.MustCompile(`(^|\.)twitch\.tv$`),
		Flood: flood.Rules{
			Throttle: Fast, PerTarget: flood.Rate{Burst: 1, Every: 1100 * time.Millisecond},
			Messages: twitchMessages, PrivilegedMessages: twitchModerator, Joins: twitchJoins,
		},
		NoQueries: true,
	},
}

// counting returns the rules of a server that has only a throttle, which counts from the first line.
func counting(throttle func() flood.Throttle) flood.Rules {
	return flood.Rules{Throttle: throttle, CountsRegistration: true}
}

// Detect returns the family of the server with this name and version, or [Unknown].
func Detect(server, version string) *Family {
	if len(version) < 2 { // Twitch gives a dash
		version = server
	}
	return cmp.Or(find(func(f *Family) bool { return f.version.MatchString(strings.ToLower(version)) }), Unknown)
}

// Named returns the family of that name, or nil.
func Named(name string) *Family { return find(func(f *Family) bool { return f.Name == name }) }

func find(match func(*Family) bool) *Family {
	if i := slices.IndexFunc(families, match); i >= 0 {
		return families[i]
	}
	return nil
}

// Names returns the names of the families.
func Names() []string {
	names := make([]string, len(families))
	for i, f := range families {
		names[i] = f.Name
	}
	return names
}

// OwnsChannel reports whether nick has an operator's privileges in channel
// although NAMES shows none. Both must be case-folded.
func (f *Family) OwnsChannel(nick, channel string) bool {
	return f.Name == "twitch" && strings.TrimPrefix(channel, "#") == nick
}
