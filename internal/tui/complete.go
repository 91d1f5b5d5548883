package tui

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kyokomi/emoji/v2"

	"example.com/sluice/internal/chat"
	"example.com/sluice/internal/tui/readline"
)

// A completer finds the commands, channels, nicks, emoji or files that a word could begin.
type completer struct {
	chat    *chat.Client
	aliases aliases
	input   string
}

// candidates returns each with what should follow it. first is set for the first word of the input.
func (c completer) candidates(word string, first bool) (found []readline.Candidate) {
	if path, ok := pathIn(c.input); ok && !first {
		return pathsFor(path, word)
	}
	b := c.chat.Current
	word = strings.ToLower(strings.TrimPrefix(word, "@"))
	begins := func(candidate string) bool { return strings.HasPrefix(strings.ToLower(candidate), word) }
	add := func(name, ending string) { found = append(found, readline.Candidate{Text: name + ending, Label: name}) }
	switch {
	case word == "":
	case word[0] == ':':
		return emojiFor(word)
	case first && word[0] == '/':
		for _, name := range c.commandNames() {
			if begins("/" + name) {
				add("/"+name, " ")
			}
		}
	case b.Network.IsChannel(word):
		for _, other := range c.chat.Buffers() {
			if other.Network == b.Network && begins(other.Name) {
				add(other.Name, " ")
			}
		}
	default:
		ending := " "
		if first {
			ending = ": "
		}
		for _, nick := range b.Members.Complete(begins) {
			add(nick, ending)
		}
	}
	return found
}

func (c completer) commandNames() (names []string) {
	for _, command := range commands() {
		names = append(names, command.name)
	}
	for _, name := range slices.Sorted(maps.Keys(c.aliases)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// emojiCodes lists codes such as ":smile:", shortest first.
var emojiCodes = sync.OnceValue(func() []string {
	return slices.SortedFunc(maps.Keys(emoji.CodeMap()), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
})

// emojiFor returns the emoji whose code begins with word, such as ":smi", and then those in whose code a later word does.
func emojiFor(word string) (found []readline.Candidate) {
	const shortest = len(":+1") // ":)" and ":p" are smileys already
	name, isCode := strings.CutPrefix(strings.ToLower(word), ":")
	if !isCode || len(word) < shortest {
		return nil
	}
	seen := map[string]bool{}
	for _, part := range []string{":" + name, "_" + name} {
		for _, code := range emojiCodes() {
			if !strings.Contains(strings.ToLower(code), part) {
				continue
			}
			if picture := emoji.CodeMap()[code]; !seen[picture] {
				seen[picture] = true
				found = append(found, readline.Candidate{Text: picture, Label: picture + " " + code})
			}
		}
	}
	return found
}
