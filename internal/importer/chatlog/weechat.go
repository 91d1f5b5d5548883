package chatlog

import (
	"iter"
	"regexp"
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

var colourCode = regexp.MustCompile(`\x1b\[[\d;]*m`)

// withoutColours drops the terminal's codes that logger.file.color_lines adds.
func withoutColours(line string) string {
	if !strings.Contains(line, "\x1b") {
		return line
	}
	return colourCode.ReplaceAllString(line, "")
}

func cutPrefix(body string) (prefix, text string) {
	prefix, text, _ = strings.Cut(body, "\t")
	return strings.TrimSpace(prefix), text
}

// learnPrefixes finds the prefixes that a user has chosen by what follows them. One announces if most of its
// lines are joins and parts, and marks actions if it is a symbol and each of its lines begins with a speaker.
func learnPrefixes(lines []string) prefixes {
	learnt := prefixes{}
	// texts has an entry for each prefix that is in doubt. Most logs have none.
	texts := map[string][]string{}
	for prefix, text := range chosenPrefixes(lines) {
		if strings.Contains(text, ") has ") || learnt.roleOf(prefix) == announces {
			texts[prefix] = nil
		}
	}
	if len(texts) == 0 {
		return nil
	}
	spoke := speakers{}
	for prefix, text := range chosenPrefixes(lines) {
		if _, inDoubt := texts[prefix]; inDoubt {
			texts[prefix] = append(texts[prefix], text)
		}
		if learnt.roleOf(prefix) == speaks {
			spoke.add(prefixNick(prefix))
		}
	}
	for prefix, texts := range texts {
		events, actions := 0, 0
		for _, text := range texts {
			nick, rest, _ := strings.Cut(text, " ")
			if _, _, ok := weeChatEvents.parse(text, ""); ok {
				events++
			} else if spoke.has(prefixNick(nick)) && strings.IndexAny(rest, "([") != 0 { // a translated join goes on with a mask
				actions++
			}
		}
		switch {
		case events > 1 && events*2 > len(texts):
			learnt[prefix] = announces
		case actions == len(texts) && learnt.roleOf(prefix) == announces:
			learnt[prefix] = acts
		}
	}
	return learnt
}

// chosenPrefixes yields the prefix and text of each line, but for those with the prefixes of WeeChat's own remarks.
func chosenPrefixes(lines []string) iter.Seq2[string, string] {
	return func(yield func(prefix, text string) bool) {
		for _, line := range lines {
			_, body, _ := strings.Cut(line, "\t")
			switch prefix, text := cutPrefix(body); prefix {
			case "", "--", "-->", "<--", "=!=":
			default:
				if !yield(prefix, text) {
					return
				}
			}
		}
	}
}
