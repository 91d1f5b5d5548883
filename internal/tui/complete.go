package tui

import (
	"maps"
	"slices"
	"strings"

	"example.com/sluice/internal/chat"
)

// A completer finds the commands, channels or nicks that a word could begin.
type completer struct {
	chat    *chat.Client
	aliases aliases
}

// candidates returns each with what should follow it. first is set for the first word of the input.
func (c completer) candidates(word string, first bool) (found []string) {
	b := c.chat.Current
	word = strings.ToLower(strings.TrimPrefix(word, "@"))
	begins := func(candidate string) bool { return strings.HasPrefix(strings.ToLower(candidate), word) }
	switch {
	case word == "":
	case first && word[0] == '/':
		for _, command := range commands() {
			if begins("/" + command.name) {
				found = append(found, "/"+command.name+" ")
			}
		}
		for _, name := range slices.Sorted(maps.Keys(c.aliases)) {
			if begins("/"+name) && !slices.Contains(found, "/"+name+" ") {
				found = append(found, "/"+name+" ")
			}
		}
	case b.Network.IsChannel(word):
		for _, other := range c.chat.Buffers() {
			if other.Network == b.Network && begins(other.Name) {
				found = append(found, other.Name+" ")
			}
		}
	default:
		ending := " "
		if first {
			ending = ": "
		}
		for _, nick := range b.Members.Complete(begins) {
			found = append(found, nick+ending)
		}
	}
	return found
}
