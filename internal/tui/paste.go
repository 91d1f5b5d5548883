package tui

import (
	"fmt"
	"strings"

	"github.com/gdamore/tcell/v2"
)

// maxPaste bounds a paste, in characters.
const maxPaste = 100_000

// pastedRune returns the character that the terminal has reported as a key, or zero.
func pastedRune(key *tcell.EventKey) rune {
	switch key.Key() {
	case tcell.KeyRune:
		return key.Rune()
	case tcell.KeyEnter, tcell.KeyLF, tcell.KeyCtrlJ:
		return '\n'
	case tcell.KeyTab:
		return '\t'
	default:
		return 0
	}
}

// handlePaste only adds to the input, so nothing is sent before the user has seen it.
func handlePaste(u *ui, runes []rune) {
	text := strings.Trim(string(runes), "\n")
	switch {
	case len(runes) > maxPaste:
		u.status = fmt.Sprintf("That paste is too long: the limit is %d characters", maxPaste)
	case u.overlay != nil:
		if _, isProfile := u.overlay.(*profilePage); isProfile {
			return // there, letters are commands
		}
		for _, r := range strings.ReplaceAll(text, "\n", " ") {
			u.overlay.key(u, tcell.NewEventKey(tcell.KeyRune, r, tcell.ModNone))
		}
	default:
		u.editor.Insert(text)
	}
}
