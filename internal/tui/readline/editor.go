// Package readline edits a message as GNU Readline edits a command: with a history, a kill ring, undo and
// completion. It knows neither keys nor a screen.
package readline

import (
	"slices"
	"strings"
)

// An Editor holds text, which may have several lines, and a cursor. The zero value is empty.
type Editor struct {
	text   string
	cursor int
	// last is the previous command, since some act differently when they follow one another.
	last command

	changes    changes
	kills      killRing
	history    history
	completion completion
	layout     layout
}

type command uint8

const (
	other command = iota
	typing
	killing
	yanking
	recalling
	searching
	completing
)

// begin starts a command, and reports whether the previous one was of the same kind.
func (e *Editor) begin(c command) (repeated bool) {
	repeated, e.last = e.last == c, c
	return repeated
}

func (e *Editor) String() string { return e.text }

// Empty reports whether there is no text.
func (e *Editor) Empty() bool { return e.text == "" }

// Cursor returns the number of bytes before the cursor.
func (e *Editor) Cursor() int { return e.cursor }

// AtEnd reports whether no text follows the cursor.
func (e *Editor) AtEnd() bool { return e.cursor == len(e.text) }

// Set starts on another text, with nothing to undo.
func (e *Editor) Set(text string) {
	e.begin(other)
	e.splice(0, len(e.text), text)
	e.changes, e.history.back, e.history.unsent = changes{}, 0, ""
}

// Replace replaces the whole text, as a change that can be undone.
func (e *Editor) Replace(text string) {
	e.begin(other)
	e.replace(0, len(e.text), text, false)
}

// Insert puts text before the cursor, or during a search adds it to the query.
func (e *Editor) Insert(text string) {
	if e.last == searching {
		e.setQuery(e.history.query + text)
		return
	}
	// Undo takes back a word at a time.
	sameWord := e.begin(typing) && !strings.HasSuffix(e.text[:e.cursor], " ") && firstCharacter(text) == text
	e.replace(e.cursor, e.cursor, text, sameWord)
}

// BackwardDeleteChar deletes the character before the cursor, or during a search the last of the query.
func (e *Editor) BackwardDeleteChar() {
	if query := e.history.query; e.last == searching {
		e.setQuery(query[:BackwardChar(query, len(query))])
		return
	}
	e.Delete(BackwardChar)
}

// Move moves the cursor.
func (e *Editor) Move(m Motion) {
	e.begin(other)
	e.cursor = m(e.text, e.cursor)
}

// Delete deletes the text that m would move over.
func (e *Editor) Delete(m Motion) {
	e.begin(other)
	to := m(e.text, e.cursor)
	e.replace(min(e.cursor, to), max(e.cursor, to), "", false)
}

// ChangeWord applies change to the text up to the end of the next word, and moves past it.
func (e *Editor) ChangeWord(change func(string) string) {
	e.begin(other)
	end := ForwardWord(e.text, e.cursor)
	e.replace(e.cursor, end, change(e.text[e.cursor:end]), false)
}

// Transpose swaps the characters or words on each side of the cursor, or at the end of a line the last two.
func (e *Editor) Transpose(backward, forward Motion) {
	e.begin(other)
	text, end := e.text, e.cursor
	if EndOfLine(text, end) > end {
		end = forward(text, end)
	}
	second := backward(text, end)
	first := backward(text, second)
	if firstEnd := forward(text, first); first < second && firstEnd <= second {
		end = forward(text, second)
		e.replace(first, end, text[second:end]+text[firstEnd:second]+text[first:firstEnd], false)
	}
}

// Commit empties the editor, and returns what it held after adding it to the history.
func (e *Editor) Commit() string {
	text := e.text
	e.history.add(text)
	e.Set("")
	return text
}

// Forget removes a secret, such as "IDENTIFY bo hunter2", from everything that could bring it back.
func (e *Editor) Forget(secret string) {
	e.history = history{lines: slices.DeleteFunc(e.history.lines, func(line string) bool { return strings.Contains(line, secret) })}
	e.kills.forget(secret)
	e.changes, e.completion, e.last = changes{}, completion{}, other
}

// splice puts text in place of the bytes from start to end, and the cursor after it.
func (e *Editor) splice(start, end int, text string) {
	e.text, e.cursor = e.text[:start]+text+e.text[end:], start+len(text)
	e.layout.invalidate(start)
}
