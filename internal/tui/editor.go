package tui

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

const maxHistory = 500

// An editor is one line of input. The zero value is empty.
type editor struct {
	// before and after are the text on each side of the cursor.
	before, after string
	history       []string
	// back is how far into history the user has gone, and unsent what they had typed before that.
	back   int
	unsent string
	// completions are the further texts that Tab would put before the cursor.
	completions []string
}

func (e *editor) String() string { return e.before + e.after }

func (e *editor) empty() bool { return e.before == "" && e.after == "" }

func (e *editor) set(text string) { e.before, e.after, e.completions = text, "", nil }

func (e *editor) insert(text string) { e.before, e.completions = e.before+text, nil }

// commit empties the editor and returns what it held.
func (e *editor) commit() string {
	text := e.String()
	if last := len(e.history) - 1; text != "" && (last < 0 || e.history[last] != text) {
		e.history = append(e.history[max(len(e.history)-maxHistory, 0):], text)
	}
	e.set("")
	e.back = 0
	return text
}

func (e *editor) recall(steps int) {
	if e.back == 0 {
		e.unsent = e.String()
	}
	e.back = max(min(e.back+steps, len(e.history)), 0)
	if e.back == 0 {
		e.set(e.unsent)
	} else {
		e.set(e.history[len(e.history)-e.back])
	}
}

// forget removes from the history every line that contains text.
func (e *editor) forget(text string) {
	e.history = slices.DeleteFunc(e.history, func(typed string) bool { return strings.Contains(typed, text) })
}

// complete replaces the word before the cursor with its next candidate.
func (e *editor) complete(candidates func(word string, first bool) []string) {
	if len(e.completions) == 0 {
		start := strings.LastIndexByte(e.before, ' ') + 1
		for _, word := range candidates(e.before[start:], start == 0) {
			e.completions = append(e.completions, e.before[:start]+word)
		}
	}
	if len(e.completions) > 0 {
		e.before, e.completions = e.completions[0], append(e.completions[1:], e.completions[0])
	}
}

// previous returns where the character or word before the cursor begins.
func (e *editor) previous(word bool) (start int) {
	if word {
		return strings.LastIndexByte(strings.TrimRight(e.before, " "), ' ') + 1
	}
	for characters := uniseg.NewGraphemes(e.before); characters.Next(); {
		start, _ = characters.Positions()
	}
	return start
}

// next returns the length of the character or word after the cursor.
func (e *editor) next(word bool) int {
	if word {
		_, rest, _ := strings.Cut(strings.TrimLeft(e.after, " "), " ")
		return len(e.after) - len(rest)
	}
	character, _, _, _ := uniseg.FirstGraphemeClusterInString(e.after, -1)
	return len(character)
}

func (e *editor) moveTo(at int) {
	text := e.String()
	e.before, e.after = text[:at], text[at:]
}

// draw keeps the cursor in sight.
func (e *editor) draw(a area, focused, hidden bool) {
	show := func(text string) string {
		if hidden {
			return strings.Repeat("•", uniseg.GraphemeClusterCount(text))
		}
		return safe(strings.ReplaceAll(text, "\x02", "¦"))
	}
	before := show(e.before)
	x := a.write(min(a.width-1-uniseg.StringWidth(before), 0), 0, span{before, normal})
	a.write(x, 0, span{show(e.after), normal})
	if focused && a.width > 0 && a.height > 0 {
		a.screen.ShowCursor(a.x+x, a.y)
	}
}
