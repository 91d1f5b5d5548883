package tui

import (
	"slices"
	"strings"

	"example.com/sluice/engine"
)

const maxCompletions = 50

// complete puts the next completion of the word at the cursor in its place.
func (u *ui) complete() {
	e := &u.editor
	if len(e.completions) == 0 {
		start := strings.LastIndexByte(e.before, ' ') + 1
		for _, word := range u.completionsOf(e.before[start:], start == 0) {
			e.completions = append(e.completions, e.before[:start]+word)
		}
	}
	if len(e.completions) > 0 {
		e.before, e.completions = e.completions[0], append(e.completions[1:], e.completions[0])
	}
}

func (u *ui) completionsOf(word string, first bool) (found []string) {
	b, n := u.current, u.current.network
	word = strings.ToLower(strings.TrimPrefix(word, "@"))
	begins := func(candidate string) bool { return strings.HasPrefix(strings.ToLower(candidate), word) }
	switch {
	case word == "":
	case first && word[0] == '/':
		for _, c := range commands() {
			if begins("/" + c.name) {
				found = append(found, "/"+c.name+" ")
			}
		}
	case n.isChannel(word):
		for _, other := range u.listed() {
			if other.network == n && begins(other.name) {
				found = append(found, other.name+" ")
			}
		}
	default:
		ending := " "
		if first {
			ending = ": "
		}
		for _, nick := range b.nicksWhere(begins) {
			found = append(found, nick+ending)
		}
	}
	return found
}

// nicksWhere returns those whose nick matches, and then those with a word of their display name
// that does. That completes to the nick too, which is what calls for someone.
func (b *buffer) nicksWhere(matches func(string) bool) (found []string) {
	nicks := b.nicks()
	b.network.client.Do(func(core *engine.Core) {
		byName := func(nick string) bool {
			profile := profileIn(core, nick)
			return len(profile) > 0 && slices.ContainsFunc(strings.Fields(displayName(profile)), matches)
		}
		for _, test := range []func(string) bool{matches, byName} {
			for _, nick := range nicks {
				if len(found) < maxCompletions && test(nick) && !slices.Contains(found, nick) {
					found = append(found, nick)
				}
			}
		}
	})
	return found
}

// nicks returns who has spoken lately, the last first, and then the members.
func (b *buffer) nicks() []string {
	nicks := make([]string, 0, pageSize+len(b.members.sorted))
	for _, l := range slices.Backward(b.lines[max(len(b.lines)-pageSize, 0):]) {
		if l.isTalk() && !l.own && l.nick != "" {
			nicks = append(nicks, l.nick)
		}
	}
	for _, m := range b.sortedMembers() {
		nicks = append(nicks, m.nick)
	}
	return nicks
}
