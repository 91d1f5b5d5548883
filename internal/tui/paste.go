package tui

import (
	"fmt"
	"strings"

	"github.com/gdamore/tcell/v2"

	"example.com/sluice/internal/textio"
)

// MaxPaste bounds a paste or a text from [Options.Edit], in characters.
const MaxPaste = 100_000

// pastedRune returns the character that the terminal has reported as a key, or zero.
func pastedRune(key *tcell.EventKey) rune {
	switch key.Key() {
	case tcell.KeyRune:
		return key.Rune()
	case tcell.KeyEnter:
		return '\r'
	case tcell.KeyLF, tcell.KeyCtrlJ:
		return '\n'
	case tcell.KeyTab:
		return '\t'
	default:
		return pastedCode(key)
	}
}

// pastedCode returns the formatting code that the terminal has reported as Ctrl with a key, or zero.
func pastedCode(key *tcell.EventKey) rune {
	code := key.Key()
	if code >= tcell.KeyCtrlSpace && code <= tcell.KeyCtrlUnderscore {
		code -= tcell.KeyCtrlSpace
	}
	if formatCode.MatchString(string(rune(code))) {
		return rune(code)
	}
	return 0
}

// handlePaste only adds to the input, so nothing is sent before the user has seen it.
func handlePaste(u *ui, runes []rune) {
	text := strings.Trim(textio.LineFeeds(string(runes)), "\n")
	switch {
	case len(runes) > MaxPaste:
		u.status = fmt.Sprintf("That paste is too long: the limit is %d characters", MaxPaste)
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
