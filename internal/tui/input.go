package tui

import (
	"strings"

	"example.com/sluice/internal/tui/readline"
)

// inputActions are the keys that change the input. Those that GNU Readline has are named as it names them.
func inputActions() []keyAction {
	move := func(m readline.Motion) func(*editor) { return func(e *editor) { e.Move(m) } }
	kill := func(m readline.Motion) func(*editor) { return func(e *editor) { e.Kill(m) } }
	word := func(change func(string) string) func(*editor) { return func(e *editor) { e.ChangeWord(change) } }
	complete := func(step int) func(*ui) {
		return func(u *ui) { u.editor.Complete(step, completer{u.chat, u.aliases, u.editor.String()}.candidates) }
	}
	actions := []keyAction{
		{name: "send", keys: "Enter", help: "send the input", run: sendInput},
		{name: "insert-newline", keys: "Alt+Enter Shift+Enter", help: "start another line of the message", run: func(u *ui) { u.editor.Accept(); u.editor.Insert("\n") }},
		{name: "complete", keys: "Tab", help: "complete a name, channel, command or :emoji", run: complete(1)},
		{name: "menu-complete-backward", keys: "Shift+Tab", help: "the previous completion", run: complete(-1)},
		{name: "previous-history", keys: "Up", help: "earlier input, or the row above", run: func(u *ui) { u.editor.Recall(1) }},
		{name: "next-history", keys: "Down", help: "later input, or the row below", run: func(u *ui) { u.editor.Recall(-1) }},
		{name: "reverse-search-history", keys: "Ctrl+R", help: "search earlier input as you type", run: func(u *ui) { u.editor.Search(1) }},
		{name: "forward-search-history", keys: "Ctrl+S", help: "search later input", run: func(u *ui) { u.editor.Search(-1) }},
		{name: "abort", keys: "Ctrl+G", help: "give up that search", edit: (*editor).Abort},
		{name: "backward-char", keys: "Left", help: "move left", edit: move(readline.BackwardChar)},
		{name: "forward-char", keys: "Right", help: "move right", edit: move(readline.ForwardChar)},
		{name: "forward-char-or-search", keys: "Ctrl+F", help: "move right, or at the end search history", edit: move(readline.ForwardChar), run: startSearch, combines: []string{"forward-char", "search"}},
		{name: "backward-word", keys: "Alt+B Ctrl+Left Alt+Left", help: "move a word left", edit: move(readline.BackwardWord)},
		{name: "forward-word", keys: "Alt+F Ctrl+Right Alt+Right", help: "move a word right", edit: move(readline.ForwardWord)},
		{name: "beginning-of-line", keys: "Home Ctrl+A", help: "move to the start of the line", edit: move(readline.BeginningOfLine)},
		{name: "end-of-line", keys: "End Ctrl+E", help: "move to the end of the line", edit: move(readline.EndOfLine)},
		{name: "beginning-of-input", keys: "Ctrl+Home Alt+<", help: "move to the first line", edit: move(readline.BeginningOfText)},
		{name: "end-of-input", keys: "Ctrl+End Alt+>", help: "move to the last line", edit: move(readline.EndOfText)},
		{name: "backward-delete-char", keys: "Backspace Ctrl+H Shift+Backspace", help: "delete left", edit: (*editor).BackwardDeleteChar},
		{name: "delete-char", keys: "Delete Ctrl+D", help: "delete right", edit: func(e *editor) { e.Delete(readline.ForwardChar) }},
		{name: "unix-word-rubout", keys: "Ctrl+W", help: "cut back to a space", edit: kill(readline.BackwardField)},
		{name: "backward-kill-word", keys: "Alt+Backspace", help: "cut the word to the left", edit: kill(readline.BackwardWord)},
		{name: "kill-word", keys: "Alt+D Ctrl+Delete", help: "cut the word to the right", edit: kill(readline.ForwardWord)},
		{name: "backward-kill-line", keys: "Ctrl+U", help: "cut to the start of the line", edit: kill(readline.BeginningOfLine)},
		{name: "kill-line", help: "cut to the end of the line", edit: kill(readline.RestOfLine)},
		{name: "kill-line-or-find-buffer", keys: "Ctrl+K", help: "cut to the end of the line, or at the end find a buffer", edit: kill(readline.RestOfLine), run: pickBuffer, combines: []string{"kill-line", "find-buffer"}},
		{name: "yank", keys: "Ctrl+Y", help: "paste what was last cut", edit: (*editor).Yank},
		{name: "yank-pop", keys: "Alt+Y", help: "swap that for what was cut before", edit: (*editor).YankPop},
		{name: "transpose-chars", keys: "Ctrl+T", help: "swap two characters", edit: func(e *editor) { e.Transpose(readline.BackwardChar, readline.ForwardChar) }},
		{name: "transpose-words", keys: "Alt+T", help: "swap two words", edit: func(e *editor) { e.Transpose(readline.BackwardWord, readline.ForwardWord) }},
		{name: "upcase-word", keys: "Alt+U", help: "put a word in upper case", edit: word(strings.ToUpper)},
		{name: "downcase-word", keys: "Alt+Shift+L", help: "put a word in lower case", edit: word(strings.ToLower)},
		{name: "capitalize-word", keys: "Alt+C", help: "capitalise a word", edit: word(readline.Capitalize)},
		{name: "undo", keys: "Ctrl+_ Ctrl+/ Ctrl+Z", help: "undo a change to the input", edit: (*editor).Undo},
		{name: "redo", keys: "Alt+Z", help: "make it again", edit: (*editor).Redo},
		{name: "edit-in-editor", keys: "Ctrl+X Alt+E", help: "edit the input in $VISUAL or $EDITOR", run: editExternally},
	}
	for _, f := range formatCodes {
		actions = append(actions, keyAction{name: f.name, keys: f.keys, help: f.help, edit: func(e *editor) { e.Insert(f.code) }})
	}
	return actions
}

// sendInput never runs text of several lines as a command.
func sendInput(u *ui) {
	text := u.editor.String()
	lines := strings.TrimSpace(text)
	switch _, _, searching := u.editor.Searching(); {
	case searching:
		u.editor.Accept()
	case !strings.Contains(text, "\n"):
		enter(u)
	case !strings.Contains(lines, "\n"): // a stray Alt+Enter must not send a command, and any password in it, as text
		u.editor.Set(lines)
		enter(u)
	default:
		u.editor.Commit()
		if err := say(u, u.chat.Current, strings.Trim(text, "\n")); err != nil {
			u.report(err)
			u.editor.Set(text)
		}
	}
}

// startSearch asks in a dialog if the input holds a draft.
func startSearch(u *ui) {
	const command = "/search "
	switch {
	case u.editor.Empty():
		u.editor.Set(command)
	case !strings.HasPrefix(u.editor.String(), command):
		words := &field{label: "Words"}
		u.overlay = &form{title: "Search history", fields: []*field{words}, submit: func() {
			u.overlay = nil
			u.report(execute(u, command+words.value()))
		}}
	}
}
