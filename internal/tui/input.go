package tui

import (
	"fmt"
	"strings"

	"github.com/gdamore/tcell/v2"
)

const (
	wheelRows = 3
	// maxPaste bounds a paste, in characters.
	maxPaste = 100_000
)

func (u *ui) handleInput(event tcell.Event) {
	switch e := event.(type) {
	case *tcell.EventResize:
		u.screen.Sync()
	case *tcell.EventFocus:
		u.unfocused = !e.Focused
	case *tcell.EventMouse:
		u.mouse(e)
	case *tcell.EventPaste:
		if pasted := u.paste; e.Start() {
			u.paste = new([]rune)
		} else if u.paste = nil; pasted != nil {
			u.pasted(*pasted)
		}
	case *tcell.EventKey:
		if u.paste == nil {
			u.unfocused = false
			u.key(e)
		} else if r := pastedRune(e); r != 0 && len(*u.paste) <= maxPaste {
			*u.paste = append(*u.paste, r)
		}
	}
}

func pastedRune(key *tcell.EventKey) rune {
	return map[tcell.Key]rune{tcell.KeyRune: key.Rune(), tcell.KeyEnter: '\n', tcell.KeyLF: '\n', tcell.KeyCtrlJ: '\n', tcell.KeyTab: '\t'}[key.Key()]
}

// pasted never sends by itself, and takes no line for a command.
func (u *ui) pasted(runes []rune) {
	text := strings.Trim(string(runes), "\n")
	switch {
	case len(runes) > maxPaste:
		u.flash = fmt.Sprintf("A paste may have %d characters", maxPaste)
	case u.overlay != nil:
		for _, r := range strings.ReplaceAll(text, "\n", " ") {
			if _, isCard := u.overlay.(*card); !isCard {
				u.overlay.key(u, tcell.NewEventKey(tcell.KeyRune, r, tcell.ModNone))
			}
		}
	case !strings.Contains(text, "\n"):
		u.editor.before += text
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

func (u *ui) key(key *tcell.EventKey) {
	u.flash = ""
	switch alt := key.Modifiers()&tcell.ModAlt != 0; {
	case key.Key() == tcell.KeyCtrlC && u.overlay == nil && u.editor.empty():
		u.quit()
	case key.Key() == tcell.KeyCtrlC && u.overlay == nil:
		u.editor.set("")
	case u.overlay != nil && (key.Key() == tcell.KeyEscape || key.Key() == tcell.KeyCtrlC):
		u.overlay = nil
	case u.overlay != nil:
		u.overlay.key(u, key)
	case alt && u.altKey(key):
	case key.Modifiers()&tcell.ModCtrl != 0 && (key.Key() == tcell.KeyUp || key.Key() == tcell.KeyDown):
		u.moveSelection(scrollBy(key))
	default:
		u.plainKey(key)
	}
}

// altKey reports whether it knew the key.
func (u *ui) altKey(key *tcell.EventKey) bool {
	switch r := key.Rune(); {
	case key.Key() == tcell.KeyUp || key.Key() == tcell.KeyDown:
		u.step(scrollBy(key))
	case key.Key() == tcell.KeyPgUp || key.Key() == tcell.KeyPgDn:
		u.scrollMembers(max(u.roster.height-1, 1) * max(min(scrollBy(key), 1), -1))
	case key.Key() != tcell.KeyRune:
		return false
	case r == 'a':
		u.openUnread()
	case r >= '1' && r <= '9' && int(r-'1') < len(u.listed()):
		u.open(u.listed()[r-'1'])
	}
	return true
}

func (u *ui) plainKey(key *tcell.EventKey) {
	switch key.Key() {
	case tcell.KeyEnter:
		u.enter(u.editor.commit())
	case tcell.KeyEscape:
		u.view, u.selected, u.current.anchor = u.current, nil, nil
	case tcell.KeyTab:
		u.complete()
	case tcell.KeyUp, tcell.KeyDown:
		u.editor.recall(-scrollBy(key))
	case tcell.KeyPgUp:
		u.scroll(-max(u.timeline.height-2, 1))
	case tcell.KeyPgDn:
		u.scroll(max(u.timeline.height-2, 1))
	case tcell.KeyCtrlN:
		u.step(1)
	case tcell.KeyCtrlP:
		u.step(-1)
	case tcell.KeyCtrlK:
		u.switchBuffer()
	case tcell.KeyCtrlO:
		u.pickMember()
	case tcell.KeyCtrlF:
		u.editor.set("/search ")
	case tcell.KeyCtrlL:
		u.screen.Sync()
	case tcell.KeyF1:
		u.showHelp()
	case tcell.KeyF2:
		u.flipBuffers = !u.flipBuffers
	case tcell.KeyF3:
		u.flipMembers = !u.flipMembers
	default:
		if u.editor.key(key); key.Key() == tcell.KeyRune {
			u.sendTyping()
		}
	}
}

func (u *ui) mouse(e *tcell.EventMouse) {
	x, y := e.Position()
	rows := map[tcell.ButtonMask]int{tcell.WheelUp: -wheelRows, tcell.WheelDown: wheelRows}[e.Buttons()]
	switch {
	case rows == 0 && e.Buttons() == tcell.ButtonPrimary && u.overlay == nil:
		u.click(x, y)
	case rows == 0:
	case u.overlay != nil:
		u.overlay.key(u, tcell.NewEventKey(map[bool]tcell.Key{true: tcell.KeyUp, false: tcell.KeyDown}[rows < 0], 0, tcell.ModNone))
	case u.roster.holds(x, y):
		u.scrollMembers(rows)
	case u.sidebar.holds(x, y):
		u.step(rows / wheelRows)
	default:
		u.scroll(rows)
	}
}

func (u *ui) click(x, y int) {
	b := u.current
	switch row := b.members.top + y - 1; {
	case u.sidebar.holds(x, y) && y < len(u.shownBuffers):
		u.open(u.shownBuffers[y])
	case u.roster.holds(x, y) && y > 0 && row < len(b.members.sorted):
		b.network.showCard(b.members.sorted[row].nick)
	case u.banner.holds(x, y):
		b.network.listNotices()
	case u.timeline.holds(x, y):
		if l := u.shownLines[y-u.timeline.y]; l == u.selected || l == nil || !l.isTalk() || l.id == "" {
			u.selected = nil
		} else {
			u.selected = l
		}
	}
}
