package tui

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gdamore/tcell/v2"
)

// numberedBuffers is how many buffers have a number: Alt+1 to Alt+9, and Alt+0.
const numberedBuffers = 10

// keyActions lists all that a key can do, in the order of the help.
func keyActions() []keyAction {
	return slices.Concat(screenActions(), inputActions(), bufferNumberActions())
}

func screenActions() []keyAction {
	lines := func(by int) func(*ui) { return func(u *ui) { u.timeline.scroll(by * max(u.timeline.height-2, 1)) } }
	members := func(by int) func(*ui) { return func(u *ui) { u.members.scroll(u.chat, by*max(u.members.height-1, 1)) } }
	return []keyAction{
		{name: "find-buffer", help: "find a buffer by part of its name", run: pickBuffer},
		{name: "next-buffer", keys: "Ctrl+N Alt+Down", help: "next buffer", run: func(u *ui) { u.chat.Step(1) }},
		{name: "previous-buffer", keys: "Ctrl+P Alt+Up", help: "previous buffer", run: func(u *ui) { u.chat.Step(-1) }},
		{name: "next-unread", keys: "Alt+A", help: "next buffer with something unread", run: openUnread},
		{name: "mentions", keys: "Alt+M", help: "mentions from all networks", run: openMentions},
		{name: "page-up", keys: "PgUp", help: "scroll back", run: lines(-1)},
		{name: "page-down", keys: "PgDn", help: "scroll forward", run: lines(1)},
		{name: "scroll-to-end", keys: "Esc", help: "return to the newest message", run: func(u *ui) { u.timeline.showEnd(u.chat.Current) }},
		{name: "select-previous", keys: "Ctrl+Up", help: "select a message to reply or react to", run: func(u *ui) { u.timeline.moveSelection(-1) }},
		{name: "select-next", keys: "Ctrl+Down", help: "select the next message", run: func(u *ui) { u.timeline.moveSelection(1) }},
		{name: "copy-message", keys: "Alt+W", help: "copy the selected or the last message", run: copyMessage},
		{name: "links", keys: "Alt+L", help: "open or copy a recent link", run: pickLink},
		{name: "search", help: "search history", run: startSearch},
		{name: "toggle-joins", keys: "Alt+=", help: "hide or show the joins and parts of silent people", run: toggleJoins},
		{name: "find-member", keys: "Ctrl+O", help: "open a member's profile", run: pickMember},
		{name: "members-up", keys: "Alt+PgUp", help: "scroll the member list up", run: members(-1)},
		{name: "members-down", keys: "Alt+PgDn", help: "scroll the member list down", run: members(1)},
		{name: "help", keys: "F1", help: "show this help", run: showHelp},
		{name: "toggle-buffers", keys: "F2", help: "show or hide the buffer list", run: func(u *ui) { u.layout.flipSidebar = !u.layout.flipSidebar }},
		{name: "toggle-members", keys: "F3", help: "show or hide the member list", run: func(u *ui) { u.layout.flipMembers = !u.layout.flipMembers }},
		{name: "toggle-layout", keys: "F4", help: "switch between the aligned and the compact layout", run: func(u *ui) { u.timeline.toggleLayout() }},
		{name: "redraw", keys: "Ctrl+L", help: "draw the screen again", run: func(u *ui) { u.canvas.redraw() }},
		{name: "clear-or-quit", keys: "Ctrl+C", help: "clear the input, or quit if it is empty", run: clearOrQuit},
	}
}

func bufferNumberActions() (actions []keyAction) {
	for i := range numberedBuffers {
		number := strconv.Itoa(i + 1)
		actions = append(actions, keyAction{name: "buffer-" + number, keys: "Alt+" + number[len(number)-1:], run: func(u *ui) {
			if all := u.chat.Buffers(); i < len(all) {
				u.chat.Open(all[i])
			}
		}})
	}
	return actions
}

func handleKey(u *ui, key *tcell.EventKey) {
	_, _, searching := u.editor.Searching()
	switch action := u.keys[keyName(key)]; {
	case u.overlay != nil && (key.Key() == tcell.KeyEscape || key.Key() == tcell.KeyCtrlC):
		u.overlay = nil
	case u.overlay != nil:
		u.overlay.key(u, key)
	case searching && (key.Key() == tcell.KeyEscape || key.Key() == tcell.KeyCtrlC):
		u.editor.Abort()
	case action != nil && action.run != nil && (action.edit == nil || u.editor.AtEnd()):
		action.run(u)
	default:
		u.keys.edit(&u.editor, key)
		if isText(key) && !searching && !strings.HasPrefix(u.editor.String(), "/") {
			u.chat.Current.Typing.Notify()
		}
	}
}

func openUnread(u *ui) {
	if !u.chat.OpenUnread() {
		u.status = "Nothing is unread"
	}
}

func toggleJoins(u *ui) {
	format := &u.timeline.format
	format.hideJoins = !format.hideJoins
	u.status = "All joins and parts are shown"
	if format.hideJoins {
		u.status = "Joins and parts are hidden, unless the person has spoken lately"
	}
}

func clearOrQuit(u *ui) {
	if u.editor.Empty() {
		u.quit()
	}
	u.editor.Replace("")
}
