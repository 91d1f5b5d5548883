package web

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/ergochat/irc-go/ircfmt"
	"github.com/ergochat/irc-go/ircmsg"
	"mvdan.cc/xurls/v2"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
	"example.com/sluice/internal/textio"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// A line is a message or event as a page shows it.
type line struct {
	Network, Buffer, Key string
	Time                 time.Time
	// Day is set on the first line of each day.
	Day string
	// Kind is message, action, notice or event.
	Kind              string
	Nick, DisplayName string
	// Color numbers the nick's colour in the style sheet.
	Color uint32
	Spans []span
	// Chosen marks the line that the user has jumped to.
	Chosen bool
}

// A span is text of one style. Found marks a word that was searched for.
type span struct {
	Text, Class, URL string
	Found            bool
}

const nickColors = 8

// newLines prepares lines for a page, and marks words in their text.
func newLines(stored []admin.Line, words []string) []line {
	found := wordPattern(words)
	lines := make([]line, len(stored))
	day := ""
	for i := range stored {
		lines[i] = newLine(&stored[i], found)
		if today := lines[i].Time.Format("Monday, 2 January 2006"); today != day {
			lines[i].Day, day = today, today
		}
	}
	return lines
}

func newLine(stored *admin.Line, found *regexp.Regexp) line {
	text := stored.Line
	if stored.Tags != "" && stored.Kind == storage.Reaction {
		text = "@" + stored.Tags + " " + text
	}
	m, _ := ircmsg.ParseLine(text) // it was parsed before it was stored
	l := line{
		Network: stored.Network, Buffer: stored.Buffer, Key: formatKey(stored.Key), Time: stored.Time.Time(),
		Nick: plainText(m.Nick()), Color: crc32.ChecksumIEEE([]byte(strings.ToLower(m.Nick()))) % nickColors,
	}
	if name := strings.TrimSpace(plainText(stored.DisplayName)); name != l.Nick {
		l.DisplayName = name
	}
	text = wire.Last(&m)
	switch action, isAction := wire.ParseAction(text); {
	case m.Command == "PRIVMSG" && isAction:
		l.Kind, text = "action", action
	case m.Command == "PRIVMSG":
		l.Kind = "message"
	case m.Command == "NOTICE" || m.Command == "WALLOPS":
		l.Kind = "notice"
	default:
		l.Kind, text = "event", report.Event(&m)
	}
	l.Spans = spansOf(text, found)
	return l
}

// wordPattern returns a pattern that matches any of words, or nil.
func wordPattern(words []string) *regexp.Regexp {
	if len(words) == 0 {
		return nil
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = regexp.QuoteMeta(word)
	}
	pattern, _ := regexp.Compile("(?i)" + strings.Join(quoted, "|")) // words that are not UTF-8 go unmarked
	return pattern
}

// webLink matches only http and https, so that no other scheme becomes a link.
var webLink = sync.OnceValue(func() *regexp.Regexp {
	pattern, _ := xurls.StrictMatchingScheme(`https?://`) // the scheme is a valid pattern
	return pattern
})

func spansOf(text string, found *regexp.Regexp) (spans []span) {
	for _, part := range ircfmt.Split(text) {
		content, class := printable(part.Content), classOf(part)
		var links *regexp.Regexp
		if strings.Contains(content, "://") {
			links = webLink()
		}
		splitBy(links, content, func(piece string, isLink bool) {
			if isLink {
				spans = append(spans, span{Text: piece, Class: class, URL: piece})
				return
			}
			splitBy(found, piece, func(piece string, isFound bool) {
				spans = append(spans, span{Text: piece, Class: class, Found: isFound})
			})
		})
	}
	return spans
}

// splitBy calls f with each match of pattern in text, and with what is between them. A nil pattern matches nothing.
func splitBy(pattern *regexp.Regexp, text string, f func(piece string, matches bool)) {
	end := 0
	if pattern != nil {
		for _, match := range pattern.FindAllStringIndex(text, -1) {
			if match[0] > end {
				f(text[end:match[0]], false)
			}
			f(text[match[0]:match[1]], true)
			end = match[1]
		}
	}
	if end < len(text) {
		f(text[end:], false)
	}
}

// classOf returns the CSS classes of a style, since the content security policy allows no inline styles.
func classOf(part ircfmt.FormattedSubstring) string {
	var classes []string
	for _, style := range [...]struct {
		on    bool
		class string
	}{{part.Bold, "b"}, {part.Italic, "i"}, {part.Underline, "u"}, {part.Strikethrough, "s"}, {part.Monospace, "m"}, {part.ReverseColor, "r"}} {
		if style.on {
			classes = append(classes, style.class)
		}
	}
	if part.ForegroundColor.IsSet {
		classes = append(classes, fmt.Sprint("fg", basicColor(part.ForegroundColor.Value)))
	}
	if part.BackgroundColor.IsSet {
		classes = append(classes, fmt.Sprint("bg", basicColor(part.BackgroundColor.Value)))
	}
	return strings.Join(classes, " ")
}

// basicColor returns the one of IRC's first 16 colours with the hue of a colour, because the style sheet
// has a readable shade of each for both themes. Colours 16 to 87 are six rows of twelve hues, and the rest are greys.
func basicColor(color uint8) uint8 {
	switch {
	case color < 16:
		return color
	case color < 88:
		return [...]uint8{4, 7, 8, 9, 3, 10, 11, 12, 2, 6, 13, 13}[(color-16)%12]
	default:
		return 14
	}
}

// printable makes other people's text valid UTF-8, without the characters that would reorder or hide what is around it.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if textio.Unsafe(r) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, strings.ToValidUTF8(text, "\uFFFD"))
}

// plainText is [printable] text without IRC's formatting codes.
func plainText(text string) string { return printable(ircfmt.Strip(text)) }
