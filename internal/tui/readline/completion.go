package readline

import "strings"

// A Candidate is a way to complete a word.
type Candidate struct {
	// Text replaces the word, and Label stands for it in a list.
	Text, Label string
}

type completion struct {
	candidates    []Candidate
	start, chosen int
}

// Word returns the word before the cursor, and whether it begins the text.
func (e *Editor) Word() (word string, first bool) {
	start := strings.LastIndexAny(e.text[:e.cursor], " \n") + 1
	return e.text[start:e.cursor], start == 0
}

// Complete replaces [Editor.Word] with its next candidate for a step of 1, or its previous for -1.
func (e *Editor) Complete(step int, candidates func(word string, first bool) []Candidate) {
	c, repeated := &e.completion, e.begin(completing)
	if !repeated {
		word, first := e.Word()
		*c = completion{candidates(word, first), e.cursor - len(word), min(-step, 0)}
	}
	if len(c.candidates) == 0 {
		e.begin(other)
		return
	}
	c.chosen = (c.chosen + step + len(c.candidates)) % len(c.candidates)
	e.replace(c.start, e.cursor, c.candidates[c.chosen].Text, repeated)
}

// Completing returns the candidates of a completion that is under way, and the index of the one in the text.
func (e *Editor) Completing() (candidates []Candidate, chosen int) {
	if e.last != completing {
		return nil, -1
	}
	return e.completion.candidates, e.completion.chosen
}
