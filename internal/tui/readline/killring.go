package readline

import (
	"slices"
	"strings"
)

const maxKills = 30

// A killRing holds the texts that were killed, oldest first.
type killRing struct {
	texts []string
	// yanked is the index of the text that was last yanked.
	yanked int
}

// Kill deletes the text that m would move over, and keeps it for [Editor.Yank]. Kills in a row are kept as one.
func (e *Editor) Kill(m Motion) {
	to := m(e.text, e.cursor)
	if to == e.cursor {
		return
	}
	start, end, texts := min(e.cursor, to), max(e.cursor, to), e.kills.texts
	switch killed, last := e.text[start:end], len(texts)-1; {
	case !e.begin(killing):
		e.kills.texts = pushBounded(texts, strings.Clone(killed), maxKills)
	case to < e.cursor:
		texts[last] = killed + texts[last]
	default:
		texts[last] += killed
	}
	e.replace(start, end, "", false)
}

// Yank inserts the text that was last killed.
func (e *Editor) Yank() {
	if k := &e.kills; len(k.texts) > 0 {
		e.begin(yanking)
		k.yanked = len(k.texts) - 1
		e.replace(e.cursor, e.cursor, k.texts[k.yanked], false)
	}
}

// YankPop replaces the text that has just been yanked with the one that was killed before it.
func (e *Editor) YankPop() {
	if k := &e.kills; e.last == yanking {
		start := e.cursor - len(k.texts[k.yanked])
		k.yanked = (k.yanked + len(k.texts) - 1) % len(k.texts)
		e.replace(start, e.cursor, k.texts[k.yanked], true)
	}
}

// forget drops the texts that have a word of secret, or are part of it: any word of it may be the password.
func (k *killRing) forget(secret string) {
	words := strings.Fields(secret)
	k.texts = slices.DeleteFunc(k.texts, func(text string) bool {
		fields := strings.Fields(text)
		return strings.Contains(secret, strings.TrimSpace(text)) || slices.ContainsFunc(words, func(word string) bool {
			const common = 3 // a word this short is part of most sentences
			return slices.Contains(fields, word) || len(word) > common && strings.Contains(text, word)
		})
	})
}
