package tui

import (
	"github.com/gdamore/tcell/v2"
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
		if e.Start() {
			u.paste = new([]rune)
		} else if u.paste != nil {
			u.pasted(*u.paste)
			u.paste = nil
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
		u.editor.key(key)
		if key.Key() == tcell.KeyRune {
			u.sendTyping()
		}
	}
}
