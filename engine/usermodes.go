package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/sluice/wire"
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

func (c *Core) onMode(in *incoming) {
	if c.state.IsSelf(in.Params[0]) {
		c.onUserMode(in)
	} else {
		c.followKey(in.Params[0], in.Params[1:])
	}
}

// onUserMode remembers those changes to our modes that the user asked for.
func (c *Core) onUserMode(in *incoming) {
	changes := parseModeChanges(in.Params[1])
	if f := in.flight; f != nil && f.command == "MODE" && !f.request.own {
		chosen, asked := parseModeChanges(c.cfg.UserModes), parseModeChanges(wire.Param(&f.line, 1))
		for mode, on := range changes {
			if want, ok := asked[mode]; ok && want == on && isModeLetter(mode) && !strings.ContainsRune(grantedModes, mode) {
				chosen[mode] = on
			}
		}
		if modes := chosen.String(); modes != c.cfg.UserModes {
			c.cfg.UserModes = modes
			c.emit(UserModesChosen{modes})
		}
	} else if changes[rune(c.family.LoginMode)] {
		c.onLoginMode()
	}
}

func (c *Core) restoreUserModes() {
	if modes := parseModeChanges(c.cfg.UserModes).String(); modes != "" {
		c.addSetup(c.ownRequest(wire.New("MODE", c.Nick(), modes)))
	}
}
