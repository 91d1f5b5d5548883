package tui

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"
)

// A keyAction is what a key can be bound to.
type keyAction struct {
	// name is the action's name in the config file, and keys lists its default keys, separated by spaces.
	name, keys, help string
	// An action has run, which acts on the screen, or edit, which acts on any line of input, a dialog's too.
	// One that has both edits, unless the cursor is at the end of the main input.
	run  func(*ui)
	edit func(*editor)
	// combines names the two actions of one that has both.
	combines []string
}

// A keymap finds an action by the name that [keyName] gives its key.
type keymap map[string]*keyAction

// unbound, in place of an action, takes a key's default away.
const unbound = "none"

func parseKeymap(bindings map[string]string) (keymap, error) {
	keys, actions := keymap{}, map[string]*keyAction{}
	for _, action := range keyActions() {
		actions[action.name] = &action
		for key := range strings.FieldsSeq(action.keys) {
			keys[key] = &action
		}
	}
	return keys, eachEntry("keys", bindings, func(text, name string) error {
		key, err := parseKey(text)
		switch {
		case err != nil:
			return err
		case name == unbound:
			delete(keys, key)
		case strings.HasPrefix(name, "/"):
			keys[key] = &keyAction{name: name, help: name, run: func(u *ui) { u.report(execute(u, name)) }}
		case actions[name] == nil:
			return fmt.Errorf("there is no action %q: F1 in the client lists them, and %w", name, errNoSlash)
		default:
			keys[key] = actions[name]
		}
		return nil
	})
}

// keysOf returns the keys of the named action, and of any that combines it, shortest first.
func (k keymap) keysOf(name string) []string {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(k)), func(key string) bool { return k[key].name != name && !slices.Contains(k[key].combines, name) })
	slices.SortStableFunc(keys, func(a, b string) int { return len(a) - len(b) })
	return keys
}

// hint names one key of an action, for a prompt on the screen.
func (k keymap) hint(name string) string { return append(k.keysOf(name), "(no key)")[0] }

// edit applies a key to a line of input. It ignores the keys that act on the screen.
func (k keymap) edit(e *editor, key *tcell.EventKey) {
	if action := k[keyName(key)]; action != nil && action.edit != nil {
		action.edit(e)
	} else if action == nil && isText(key) {
		e.Insert(string(key.Rune()))
	}
}

// isText reports whether a key types a character. Windows reports AltGr as Ctrl with Alt, but that gives no ASCII letter.
func isText(key *tcell.EventKey) bool {
	held, r := key.Modifiers()&(tcell.ModAlt|tcell.ModCtrl), key.Rune()
	altGr := held == tcell.ModAlt|tcell.ModCtrl && (r > unicode.MaxASCII || !unicode.IsLetter(r))
	return key.Key() == tcell.KeyRune && (held == 0 || altGr)
}

var modifiers = []struct {
	name string
	mask tcell.ModMask
}{{"Ctrl+", tcell.ModCtrl}, {"Alt+", tcell.ModAlt}, {"Shift+", tcell.ModShift}}

// keyName returns a key's name, such as "Ctrl+K", "Alt+Up" or "F5".
func keyName(key *tcell.EventKey) string {
	held, name := key.Modifiers(), tcell.KeyNames[key.Key()]
	switch control, isControl := strings.CutPrefix(name, "Ctrl-"); {
	// Most terminals send these with Alt as they send Ctrl+Alt+M and Ctrl+Alt+H.
	case key.Rune() == 'm' && held == tcell.ModCtrl|tcell.ModAlt:
		held, name = held&^tcell.ModCtrl, "Enter"
	case key.Rune() == 'h' && held == tcell.ModCtrl|tcell.ModAlt:
		held, name = held&^tcell.ModCtrl, "Backspace"
	case isControl:
		held, name = held|tcell.ModCtrl, control
	case key.Key() == tcell.KeyBacktab:
		held, name = held|tcell.ModShift, "Tab"
	case key.Key() != tcell.KeyRune:
	case key.Rune() == ' ':
		name = "Space"
	case unicode.IsUpper(key.Rune()):
		held, name = held|tcell.ModShift, string(key.Rune())
	default:
		name = string(unicode.ToUpper(key.Rune()))
	}
	return joinKey(held, name)
}

func joinKey(held tcell.ModMask, name string) string {
	for _, m := range slices.Backward(modifiers) {
		if held&m.mask != 0 {
			name = m.name + name
		}
	}
	return name
}

// parseKey returns the name of a key that the user has written in any case, and with + or - after each modifier.
func parseKey(text string) (string, error) {
	var held tcell.ModMask
	rest := strings.NewReplacer("ctrl-", "ctrl+", "alt-", "alt+", "meta-", "alt+", "meta+", "alt+", "shift-", "shift+").Replace(strings.ToLower(text))
	for range modifiers {
		for _, m := range modifiers {
			if after, found := strings.CutPrefix(rest, strings.ToLower(m.name)); found {
				held, rest = held|m.mask, after
			}
		}
	}
	if utf8.RuneCountInString(rest) == 1 || rest == "space" {
		if held&(tcell.ModAlt|tcell.ModCtrl) == 0 {
			return "", fmt.Errorf("the key %q types text; add Ctrl or Alt", text)
		}
		return joinKey(held, strings.Replace(strings.ToUpper(rest), "SPACE", "Space", 1)), nil
	}
	for key, name := range tcell.KeyNames {
		if strings.EqualFold(name, rest) {
			return keyName(tcell.NewEventKey(key, 0, held)), nil
		}
	}
	return "", fmt.Errorf("there is no key %q; write keys like Ctrl+K, Alt+Up, Shift+Tab, PgDn or F5", text)
}
