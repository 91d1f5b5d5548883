package readline

import "strings"

const maxChanges = 1000

// A change put inserted in place of removed. It holds no more than that, so a long text is not kept once for each key.
type change struct {
	at, cursor        int
	removed, inserted string
}

type changes struct {
	done, undone []change
}

// replace is splice for a change that can be undone. With merge set, it may extend the previous change.
func (e *Editor) replace(start, end int, text string, merge bool) {
	c, done := change{start, e.cursor, strings.Clone(e.text[start:end]), strings.Clone(text)}, e.changes.done
	e.splice(start, end, text)
	if c.removed == c.inserted {
		return
	}
	if merge && len(done) > 0 {
		if previous := &done[len(done)-1]; start >= previous.at && end == previous.at+len(previous.inserted) {
			previous.inserted = previous.inserted[:start-previous.at] + text
			return
		}
	}
	e.changes = changes{done: pushBounded(done, c, maxChanges)}
}

// Undo takes back the last change.
func (e *Editor) Undo() { e.revert(&e.changes.done, &e.changes.undone) }

// Redo makes again the change that was last undone.
func (e *Editor) Redo() { e.revert(&e.changes.undone, &e.changes.done) }

// revert takes back the last change of from, and adds its inverse to to.
func (e *Editor) revert(from, to *[]change) {
	e.begin(other)
	if len(*from) == 0 {
		return
	}
	c := (*from)[len(*from)-1]
	*from, *to = (*from)[:len(*from)-1], append(*to, change{c.at, e.cursor, c.inserted, c.removed})
	e.splice(c.at, c.at+len(c.inserted), c.removed)
	e.cursor = c.cursor
}

// pushBounded appends item to list, and drops the oldest items beyond limit.
func pushBounded[T any](list []T, item T, limit int) []T {
	return append(list[max(len(list)+1-limit, 0):], item)
}
