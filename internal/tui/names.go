package tui

import (
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/uniseg"

	"example.com/sluice/internal/chat"
	"example.com/sluice/metadata"
)

// maxName bounds how much of a row a display name can take.
const maxName = 24

// fullName returns who someone is in at most width cells. The nick comes first
// and whole, so that no display name can stand in its place or push it out.
func fullName(nick string, profile metadata.Profile, width int, style tcell.Style) row {
	spans := row{{nick, style}}
	if name, room := chat.DisplayName(profile), width-uniseg.StringWidth(nick)-3; name != "" && name != nick && room >= 3 {
		spans = append(spans, span{" (" + shorten(brackets.Replace(name), min(room, maxName)) + ")", style.Bold(false)})
	}
	return spans
}

// brackets keeps a display name from closing the parentheses around it.
var brackets = strings.NewReplacer("(", "[", ")", "]")

func nameStyle(nick string) tcell.Style { return bold.Foreground(colourOf(nick)) }
