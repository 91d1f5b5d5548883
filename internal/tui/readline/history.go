package readline

import (
	"regexp"
	"strings"
)

const maxHistory = 500

// A history holds the texts that were committed, oldest first.
type history struct {
	lines []string
	// back is how far into lines the user has gone, and unsent what they had typed before that.
	back   int
	unsent string

	query  string
	failed bool
	// direction is 1 for a search toward older lines, and -1 toward newer.
	direction int
}

func (h *history) add(text string) {
	if last := len(h.lines) - 1; text != "" && (last < 0 || h.lines[last] != text) {
		h.lines = pushBounded(h.lines, text, maxHistory)
	}
}

// Recall goes that many lines back in the history, or forward if steps is negative.
// In a text of several rows it moves the cursor, until that is in the first or the last.
func (e *Editor) Recall(steps int) {
	if e.last != recalling && e.last != searching && e.moveRows(-steps) {
		e.begin(other)
		return
	}
	e.begin(recalling)
	e.show(max(min(e.history.back+steps, len(e.history.lines)), 0))
}

// show replaces the text with the line that far back in the history, or for 0 with the unsent one.
func (e *Editor) show(back int) {
	h := &e.history
	if back == h.back {
		return
	}
	if h.back == 0 {
		h.unsent = e.text
	}
	text := h.unsent
	if h.back = back; back > 0 {
		text = h.lines[len(h.lines)-back]
	}
	e.splice(0, len(e.text), text)
	e.changes = changes{}
}

// Search starts an incremental search of the history, or finds the next match: toward older lines
// for a direction of 1, and newer for -1. Any command but typing and [Editor.BackwardDeleteChar] ends it.
func (e *Editor) Search(direction int) {
	h := &e.history
	h.direction = direction
	if e.begin(searching) {
		e.find(h.back + direction)
	} else {
		h.query, h.failed = "", false
	}
}

// Searching returns the query of a search that is under way, and whether it has failed to match.
func (e *Editor) Searching() (query string, failed, ok bool) {
	return e.history.query, e.history.failed, e.last == searching
}

// Accept ends a search or a completion, and keeps the text.
func (e *Editor) Accept() { e.begin(other) }

// Abort ends a search, and returns to the unsent text.
func (e *Editor) Abort() {
	if e.last == searching {
		e.show(0)
	}
	e.begin(other)
}

func (e *Editor) setQuery(query string) {
	e.history.query = query
	e.find(max(e.history.back, 1))
}

// find shows the first line that has the query, starting that far back. A query in lower case matches any case.
func (e *Editor) find(back int) {
	h := &e.history
	pattern := regexp.QuoteMeta(h.query)
	if h.query == strings.ToLower(h.query) {
		pattern = "(?i)" + pattern
	}
	query, err := regexp.Compile(pattern)
	for ; err == nil && back >= 1 && back <= len(h.lines); back += h.direction {
		if match := query.FindStringIndex(h.lines[len(h.lines)-back]); match != nil {
			e.show(back)
			e.cursor, h.failed = min(match[1], len(e.text)), false
			return
		}
	}
	h.failed = true
}
