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

// handlePaste never sends without confirmation, and never runs a pasted line as a command.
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
	case !strings.Contains(text, "\n"):
		u.editor.insert(text)
	default:
		b := u.chat.Current
		lines := strings.FieldsFunc(u.editor.before+text+u.editor.after, func(r rune) bool { return r == '\n' })
		p := &page{title: fmt.Sprintf("Send %d lines to %s? Enter sends, Esc cancels", len(lines), b.Title())}
		for _, l := range lines {
			p.text = append(p.text, row{{l, normal}})
		}
		p.confirm = func() {
			u.editor.set("")
			for _, l := range lines {
				if err := say(u, b, l); err != nil {
					b.ShowError(err.Error())
					return
				}
			}
		}
		u.overlay = p
	}
}
