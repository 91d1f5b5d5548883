package quirks

import "strings"

// Extbans says how a server spells its extended bans. Each list has the
// prefixes that mean the same, the one to send first, and is empty if there is no such ban.
type Extbans struct {
	// Account goes before the name of an account.
	Account []string
	// Mute goes before a mask whose holders may join but not speak.
	Mute []string
}

// ReadExtbans interprets the ISUPPORT tokens EXTBAN and ACCOUNTEXTBAN. The
// families give the same letters different meanings, and EXTBAN's prefix tells
// them apart, even through a bouncer that hides the server's version.
// quietList says that +q is a list mode.
func ReadExtbans(extban, accountExtban string, quietList bool) (e Extbans) {
	prefix, letters, _ := strings.Cut(extban, ",")
	offered := func(letter string, names ...string) (spellings []string) {
		if strings.Contains(letters, letter) {
			for _, name := range append([]string{letter}, names...) {
				spellings = append(spellings, prefix+name+":")
			}
		}
		return spellings
	}
	switch prefix {
	case "": // InspIRCd and Ergo
		e = Extbans{offered("R", "account"), offered("m", "mute")}
	case "~": // UnrealIRCd, which takes a letter and lists the ban by its name
		e = Extbans{offered("a", "account"), offered("q", "quiet")}
	case "$": // Solanum and hybrid
		e.Account = offered("a")
		if !quietList { // Solanum's $m matches a host mask
			e.Mute = offered("m")
		}
	}
	if accountExtban != "" {
		e.Account = nil
		for name := range strings.SplitSeq(accountExtban, ",") {
			e.Account = append(e.Account, prefix+name+":")
		}
	}
	return e
}
