package chatlog

import (
	"strings"
)

// A role is what the prefix column of a WeeChat log says of its line.
type role uint8

const (
	speaks role = iota + 1
	acts
	announces
)

// prefixes holds the roles of the prefixes that a user has chosen, where their spelling does not show it.
type prefixes map[string]role

func (p prefixes) roleOf(prefix string) role {
	switch {
	case p[prefix] != 0:
		return p[prefix]
	case prefix == "*":
		return acts
	case isNick(prefixNick(prefix)):
		return speaks
	default:
		return announces
	}
}

// prefixNick drops the rank, and the brackets or colon that logger.file.nick_prefix and nick_suffix may add.
func prefixNick(prefix string) string {
	return strings.TrimLeft(strings.TrimRight(strings.TrimPrefix(prefix, "<"), ">:"), ranks)
}

func cutPrefix(body string) (prefix, text string) {
	prefix, text, _ = strings.Cut(body, "\t")
	return strings.TrimSpace(prefix), text
}

// learnPrefixes finds the prefixes that a user has chosen by what follows them. One announces if most of its
// lines are joins and parts, and marks actions if it is a symbol and each of its lines begins with a speaker.
func learnPrefixes(lines []string) prefixes {
	type tally struct{ lines, events, afterSpeaker int }
	tallies, spoke, defaults := map[string]tally{}, speakers{}, prefixes{}
	var marked []string
	for _, line := range lines {
		_, body, _ := cutStamp(line)
		prefix, text := cutPrefix(body)
		switch prefix {
		case "", "--", "-->", "<--", "=!=":
			continue
		}
		t := tallies[prefix]
		t.lines++
		if strings.Contains(text, ") has ") {
			if _, _, ok := weeChatEvents.parse(text, ""); ok {
				t.events++
			}
		}
		if tallies[prefix] = t; defaults.roleOf(prefix) == speaks {
			spoke.add(prefixNick(prefix))
		} else {
			marked = append(marked, body)
		}
	}
	for _, body := range marked {
		prefix, text := cutPrefix(body)
		// A translated join begins with a nick too, but goes on with a mask.
		nick, rest, _ := strings.Cut(text, " ")
		if _, _, isEvent := weeChatEvents.parse(text, ""); !isEvent && spoke.has(prefixNick(nick)) && strings.IndexAny(rest, "([") != 0 {
			t := tallies[prefix]
			t.afterSpeaker++
			tallies[prefix] = t
		}
	}
	learnt := prefixes{}
	for prefix, t := range tallies {
		switch {
		case t.events > 1 && t.events*2 > t.lines:
			learnt[prefix] = announces
		case t.afterSpeaker == t.lines:
			learnt[prefix] = acts
		}
	}
	return learnt
}
