package ircstate

import (
	"cmp"
	"slices"
	"strings"
)

// A ModeKind says what a channel mode applies to and when it takes an argument.
type ModeKind uint8

// The kinds of channel mode. The first four are in the order of CHANMODES.
const (
	ListMode    ModeKind = iota // an entry of a list, such as a ban
	KeyMode                     // a setting with an argument when set and when unset
	SettingMode                 // a setting with an argument when set
	FlagMode                    // a setting with no argument
	MemberMode                  // a rank of one member, from PREFIX
)

// A ModeChange is one step of a channel MODE.
type ModeChange struct {
	Add  bool
	Mode byte
	Kind ModeKind
	Arg  string
}

// modeKind returns the kind of a channel mode. An unknown mode is taken for a flag.
func (s *ISupport) modeKind(mode byte) ModeKind {
	if strings.IndexByte(s.prefixModes, mode) >= 0 {
		return MemberMode
	}
	for kind, modes := range s.chanModes {
		if strings.IndexByte(modes, mode) >= 0 {
			return ModeKind(kind)
		}
	}
	return FlagMode
}

// ParseModes reads the parameters of a channel MODE that follow the channel.
// An argument that is missing is left empty.
func (s *ISupport) ParseModes(params []string) []ModeChange {
	if len(params) == 0 {
		return nil
	}
	var changes []ModeChange
	add, args := true, params[1:]
	for _, mode := range []byte(params[0]) {
		if mode == '+' || mode == '-' {
			add = mode == '+'
			continue
		}
		change := ModeChange{Add: add, Mode: mode, Kind: s.modeKind(mode)}
		takesArg := change.Kind != FlagMode && (add || change.Kind != SettingMode)
		if takesArg && len(args) > 0 {
			change.Arg, args = args[0], args[1:]
		}
		changes = append(changes, change)
	}
	return changes
}

// maxRanks is the number of PREFIX modes that a ranks holds.
const maxRanks = 16

// ranks is a set of membership modes. Bit 0 is the highest in PREFIX.
type ranks uint16

// rankOf returns the rank that c has in order, or none.
func rankOf(order string, c byte) ranks {
	if i := strings.IndexByte(order, c); i >= 0 {
		return 1 << i
	}
	return 0
}

// ranksOf returns the ranks of those characters of text that stand in order.
func ranksOf(order, text string) ranks {
	var r ranks
	for _, c := range []byte(text) {
		r |= rankOf(order, c)
	}
	return r
}

// format returns the characters of order that r holds.
func (r ranks) format(order string) string {
	if r == 0 {
		return ""
	}
	text := make([]byte, 0, maxRanks)
	for i := 0; r>>i != 0 && i < len(order); i++ {
		if r&(1<<i) != 0 {
			text = append(text, order[i])
		}
	}
	return string(text)
}

// below returns every rank lower than the highest in r, or none if r is empty.
func (r ranks) below() ranks { return r ^ -r }

// modeSet holds the settings of a channel or a user, in order. A map would be several times the size.
type modeSet []setting

type setting struct {
	mode byte
	arg  string
}

func (m modeSet) search(mode byte) (at int, found bool) {
	return slices.BinarySearchFunc(m, mode, func(s setting, mode byte) int { return cmp.Compare(s.mode, mode) })
}

func (m modeSet) get(mode byte) (arg string, isSet bool) {
	if at, found := m.search(mode); found {
		return m[at].arg, true
	}
	return "", false
}

func (m *modeSet) set(mode byte, arg string) {
	m.unset(mode)
	at, _ := m.search(mode)
	*m = slices.Insert(*m, at, setting{mode, arg})
}

func (m *modeSet) unset(mode byte) {
	if at, found := m.search(mode); found {
		*m = slices.Delete(*m, at, at+1)
	}
}

// params returns the set as the parameters of a MODE.
func (m modeSet) params() []string {
	modes, params := []byte{'+'}, []string{""}
	for _, s := range m {
		if modes = append(modes, s.mode); s.arg != "" {
			params = append(params, s.arg)
		}
	}
	params[0] = string(modes)
	return params
}

func (m *modeSet) applyFlags(changes string) {
	add := true
	for _, mode := range []byte(changes) {
		switch {
		case mode == '+' || mode == '-':
			add = mode == '+'
		case add:
			m.set(mode, "")
		default:
			m.unset(mode)
		}
	}
}
