package tui

// inputActions are the keys that change the input line.
func inputActions() []keyAction {
	edit := func(f func(*editor)) func(*editor) { return func(e *editor) { e.completions = nil; f(e) } }
	return []keyAction{
		{name: "send", keys: "Enter", help: "send the input", run: enter},
		{name: "complete", keys: "Tab", help: "complete a name, channel or command", run: func(u *ui) { u.editor.complete(completer{u.chat, u.aliases}.candidates) }},
		{name: "previous-history", keys: "Up", help: "earlier input", run: func(u *ui) { u.editor.recall(1) }},
		{name: "next-history", keys: "Down", help: "later input", run: func(u *ui) { u.editor.recall(-1) }},
		{name: "backward-char", keys: "Left", help: "move left", edit: edit(func(e *editor) { e.moveTo(e.previous(false)) })},
		{name: "forward-char", keys: "Right", help: "move right", edit: edit(func(e *editor) { e.moveTo(len(e.before) + e.next(false)) })},
		{name: "backward-word", keys: "Ctrl+Left Alt+Left", help: "move a word left", edit: edit(func(e *editor) { e.moveTo(e.previous(true)) })},
		{name: "forward-word", keys: "Ctrl+Right Alt+Right", help: "move a word right", edit: edit(func(e *editor) { e.moveTo(len(e.before) + e.next(true)) })},
		{name: "beginning-of-line", keys: "Home Ctrl+A", help: "move to the start", edit: edit(func(e *editor) { e.moveTo(0) })},
		{name: "end-of-line", keys: "End Ctrl+E", help: "move to the end", edit: edit(func(e *editor) { e.moveTo(len(e.String())) })},
		{name: "backward-delete-char", keys: "Backspace Ctrl+H Shift+Backspace", help: "delete left", edit: edit(func(e *editor) { e.before = e.before[:e.previous(false)] })},
		{name: "delete-char", keys: "Delete Ctrl+D", help: "delete right", edit: edit(func(e *editor) { e.after = e.after[e.next(false):] })},
		{name: "backward-kill-word", keys: "Ctrl+W Alt+Backspace", help: "delete the word to the left", edit: edit(func(e *editor) { e.before = e.before[:e.previous(true)] })},
		{name: "backward-kill-line", keys: "Ctrl+U", help: "delete to the start", edit: edit(func(e *editor) { e.before = "" })},
		{name: "bold", keys: "Ctrl+B", help: "start or end bold", edit: func(e *editor) { e.insert("\x02") }},
	}
}
