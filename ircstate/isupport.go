package ircstate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/sluice/wire"
)

// maxTokens bounds the ISUPPORT table. Further tokens are ignored.
const maxTokens = 512

// ISupport is what a server has advertised in 005, over the protocol's defaults.
type ISupport struct {
	tokens map[string]string

	// Derived from tokens by derive.
	mapping       CaseMapping
	chanTypes     string
	statusMsg     string
	prefixModes   string // highest rank first
	prefixSymbols string // in step with prefixModes
	chanModes     [4]string
}

func newISupport() ISupport {
	s := ISupport{tokens: map[string]string{}}
	s.derive()
	return s
}

// Get returns the unescaped value of a token and whether it is advertised.
func (s *ISupport) Get(name string) (value string, ok bool) {
	value, ok = s.tokens[name]
	return value, ok
}

// Has reports whether a token is advertised.
func (s *ISupport) Has(name string) bool {
	_, ok := s.tokens[name]
	return ok
}

// Int returns the value of a token if it is a positive number, or else fallback.
func (s *ISupport) Int(name string, fallback int) int {
	if n, err := strconv.Atoi(s.tokens[name]); err == nil && n > 0 {
		return n
	}
	return fallback
}

// MaxTargets returns how many targets command may name, or 0 if TARGMAX sets no limit.
func (s *ISupport) MaxTargets(command string) int {
	for entry := range strings.SplitSeq(s.tokens["TARGMAX"], ",") {
		if name, limit, _ := strings.Cut(entry, ":"); strings.EqualFold(name, command) {
			n, _ := strconv.Atoi(limit)
			return max(n, 0)
		}
	}
	return 0
}

// Tokens returns every token as it would stand in a 005, sorted.
func (s *ISupport) Tokens() []string {
	tokens := slices.Sorted(maps.Keys(s.tokens))
	for i, name := range tokens {
		if value := s.tokens[name]; value != "" {
			tokens[i] += "=" + escape(value)
		}
	}
	return tokens
}

// CaseMapping returns the rule by which the server compares names.
func (s *ISupport) CaseMapping() CaseMapping { return s.mapping }

// IsChannel reports whether name is a channel's name rather than a nick.
func (s *ISupport) IsChannel(name string) bool {
	return name != "" && strings.IndexByte(s.chanTypes, name[0]) >= 0
}

// SplitStatus splits a message target such as "@#go" into its STATUSMSG prefix
// and its channel. Any other target is returned whole, as name.
func (s *ISupport) SplitStatus(target string) (status, name string) {
	// & and + may be both a prefix and a channel type, so take the longest
	// prefix that leaves a channel.
	for n := len(target) - len(strings.TrimLeft(target, s.statusMsg)); n > 0; n-- {
		if s.IsChannel(target[n:]) {
			return target[:n], target[n:]
		}
	}
	return "", target
}

// SplitPrefixes splits an entry of NAMES into its membership prefixes and the rest.
func (s *ISupport) SplitPrefixes(entry string) (prefixes, mask string) {
	n := 0
	for n < len(entry) && strings.IndexByte(s.prefixSymbols, entry[n]) >= 0 {
		n++
	}
	return entry[:n], entry[n:]
}

// PrefixMode returns the mode that gives a membership prefix, such as o for @, or zero if it is none.
func (s *ISupport) PrefixMode(prefix byte) byte {
	if i := strings.IndexByte(s.prefixSymbols, prefix); i >= 0 {
		return s.prefixModes[i]
	}
	return 0
}

func (s *ISupport) update(tokens []string) {
	for _, token := range tokens {
		name, value, _ := strings.Cut(strings.Clone(token), "=")
		if removed, ok := strings.CutPrefix(name, "-"); ok {
			delete(s.tokens, removed)
		} else if name != "" && (len(s.tokens) < maxTokens || s.Has(name)) {
			s.tokens[name] = wire.Unescape(value, "")
		}
	}
	s.derive()
}

func (s *ISupport) derive() {
	or := func(name, fallback string) string {
		if value, ok := s.tokens[name]; ok {
			return value
		}
		return fallback
	}
	// Ergo says CASEMAPPING=ascii for old clients and gives its real rule apart.
	s.mapping = parseCaseMapping(or("UTF8MAPPING", s.tokens["CASEMAPPING"]))
	s.chanTypes = or("CHANTYPES", "#&")
	s.statusMsg = s.tokens["STATUSMSG"]

	modes, symbols, _ := strings.Cut(strings.TrimPrefix(or("PREFIX", "(ov)@+"), "("), ")")
	n := min(len(modes), len(symbols), maxRanks)
	s.prefixModes, s.prefixSymbols = modes[:n], symbols[:n]

	s.chanModes = [4]string{}
	copy(s.chanModes[:], strings.Split(or("CHANMODES", "beI,k,l,imnpst"), ","))
}

func escape(value string) string {
	var b strings.Builder
	for _, c := range []byte(value) {
		if c <= ' ' || c == '\\' || c == '=' {
			fmt.Fprintf(&b, `\x%02X`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}
