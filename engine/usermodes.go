package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// grantedModes are for the server to give, or need a parameter, so they are not restored.
const grantedModes = "oOs"

// modeChanges holds whether each user mode is to be on or off.
type modeChanges map[rune]bool

func parseModeChanges(text string) modeChanges {
	changes, on := modeChanges{}, true
	for _, mode := range text {
		if mode == '+' || mode == '-' {
			on = mode == '+'
		} else {
			changes[mode] = on
		}
	}
	return changes
}

// String returns the changes in the form "+ix-w".
func (changes modeChanges) String() string {
	signs := map[bool]string{true: "+", false: "-"}
	for _, mode := range slices.Sorted(maps.Keys(changes)) {
		signs[changes[mode]] += string(mode)
	}
	return strings.TrimSuffix(signs[true], "+") + strings.TrimSuffix(signs[false], "-")
}

func isModeLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

func validateUserModes(modes string) error {
	if strings.ContainsFunc(modes, func(r rune) bool { return !isModeLetter(r) && r != '+' && r != '-' }) {
		return fmt.Errorf("%q cannot be user modes: write them as in +ix-w", modes)
	}
	return nil
}

// rememberUserModes adds to cfg.UserModes those of the changes to our modes that the user asked for.
func (u *upstream) rememberUserModes(asked, changes modeChanges) {
	chosen := parseModeChanges(u.cfg.UserModes)
	for mode, on := range changes {
		if want, ok := asked[mode]; ok && want == on && isModeLetter(mode) && !strings.ContainsRune(grantedModes, mode) {
			chosen[mode] = on
		}
	}
	if modes := chosen.String(); modes != u.cfg.UserModes {
		u.cfg.UserModes = modes
		u.emit(UserModesChosen{modes})
	}
}
