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

// pasted never sends by itself, and takes no line for a command.
func (u *ui) pasted(runes []rune) {
	text := strings.Trim(string(runes), "\n")
	switch {
	case len(runes) > maxPaste:
		u.flash = fmt.Sprintf("A paste may have %d characters", maxPaste)
	case u.overlay != nil:
		if _, isCard := u.overlay.(*card); isCard {
			return // it takes letters for commands
		}
		for _, r := range strings.ReplaceAll(text, "\n", " ") {
			u.overlay.key(u, tcell.NewEventKey(tcell.KeyRune, r, tcell.ModNone))
		}
	case !strings.Contains(text, "\n"):
		u.editor.insert(text)
	default:
		b := u.current
		lines := strings.FieldsFunc(u.editor.before+text+u.editor.after, func(r rune) bool { return r == '\n' })
		p := &page{title: fmt.Sprintf("Send %d lines to %s? Enter sends, Esc cancels", len(lines), b.title())}
		for _, l := range lines {
			p.text = append(p.text, row{{l, normal}})
		}
		p.confirm = func() {
			u.editor.set("")
			for _, l := range lines {
				b.report(b.say(l))
			}
		}
		u.overlay = p
	}
}
