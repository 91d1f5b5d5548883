package tui

import (
	"strings"

	"github.com/gdamore/tcell/v2"
)

// A chord is a key with at most one of Alt and Ctrl. tcell has keys of their own for Ctrl with a letter.
type chord struct {
	mod tcell.ModMask
	key tcell.Key
}

// bindings holds the keys that act on more than the input line, which has its own in [editor.key]. help.go lists them for the user.
var bindings = map[chord]func(*ui){
	{0, tcell.KeyEnter}:  enter,
	{0, tcell.KeyTab}:    func(u *ui) { u.editor.complete(completer{u.chat}.candidates) },
	{0, tcell.KeyUp}:     func(u *ui) { u.editor.recall(1) },
	{0, tcell.KeyDown}:   func(u *ui) { u.editor.recall(-1) },
	{0, tcell.KeyCtrlF}:  func(u *ui) { u.editor.set("/search ") },
	{0, tcell.KeyCtrlC}:  clearOrQuit,
	{0, tcell.KeyEscape}: func(u *ui) { u.timeline.showEnd(u.chat.Current) },

	{0, tcell.KeyPgUp}:             func(u *ui) { u.timeline.scroll(-max(u.timeline.height-2, 1)) },
	{0, tcell.KeyPgDn}:             func(u *ui) { u.timeline.scroll(max(u.timeline.height-2, 1)) },
	{tcell.ModCtrl, tcell.KeyUp}:   func(u *ui) { u.timeline.moveSelection(-1) },
	{tcell.ModCtrl, tcell.KeyDown}: func(u *ui) { u.timeline.moveSelection(1) },
	{tcell.ModAlt, tcell.KeyPgUp}:  func(u *ui) { u.members.scroll(u.chat, -max(u.members.height-1, 1)) },
	{tcell.ModAlt, tcell.KeyPgDn}:  func(u *ui) { u.members.scroll(u.chat, max(u.members.height-1, 1)) },

	{0, tcell.KeyCtrlN}:           func(u *ui) { u.chat.Step(1) },
	{0, tcell.KeyCtrlP}:           func(u *ui) { u.chat.Step(-1) },
	{tcell.ModAlt, tcell.KeyDown}: func(u *ui) { u.chat.Step(1) },
	{tcell.ModAlt, tcell.KeyUp}:   func(u *ui) { u.chat.Step(-1) },
	{0, tcell.KeyCtrlK}:           pickBuffer,
	{0, tcell.KeyCtrlO}:           pickMember,

	{0, tcell.KeyCtrlL}: func(u *ui) { u.canvas.screen.Sync() },
	{0, tcell.KeyF1}:    showHelp,
	{0, tcell.KeyF2}:    func(u *ui) { u.layout.flipSidebar = !u.layout.flipSidebar },
	{0, tcell.KeyF3}:    func(u *ui) { u.layout.flipMembers = !u.layout.flipMembers },
}

func handleKey(u *ui, key *tcell.EventKey) {
	switch {
	case u.overlay != nil && (key.Key() == tcell.KeyEscape || key.Key() == tcell.KeyCtrlC):
		u.overlay = nil
	case u.overlay != nil:
		u.overlay.key(u, key)
	case key.Key() == tcell.KeyRune && key.Modifiers()&tcell.ModAlt != 0:
		handleAltRune(u, key.Rune())
	default:
		for _, mod := range [...]tcell.ModMask{tcell.ModAlt, tcell.ModCtrl, 0} {
			if action := bindings[chord{mod, key.Key()}]; action != nil && key.Modifiers()&mod == mod {
				action(u)
				return
			}
		}
		u.editor.key(key)
		if key.Key() == tcell.KeyRune && !strings.HasPrefix(u.editor.String(), "/") {
			u.chat.Current.Typing.Notify()
		}
	}
}

func handleAltRune(u *ui, r rune) {
	if all := u.chat.Buffers(); r >= '1' && r <= '9' && int(r-'1') < len(all) {
		u.chat.Open(all[r-'1'])
	} else if r == 'a' && !u.chat.OpenUnread() {
		u.status = "Nothing is unread"
	}
}

func clearOrQuit(u *ui) {
	if u.editor.empty() {
		u.quit()
	}
	u.editor.set("")
}
