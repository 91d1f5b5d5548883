package tui

import (
	"github.com/ergochat/irc-go/ircfmt"
	"github.com/gdamore/tcell/v2"
)

// ircColours gives the terminal's number for each of IRC's 99.
var ircColours = [...]int{
	15, 0, 4, 2, 9, 1, 5, 3, 11, 10, 6, 14, 12, 13, 8, 7,
	52, 94, 100, 58, 22, 29, 23, 24, 17, 54, 53, 89,
	88, 130, 142, 64, 28, 35, 30, 25, 18, 91, 90, 125,
	124, 166, 184, 106, 34, 49, 37, 33, 19, 129, 127, 161,
	196, 208, 226, 154, 46, 86, 51, 75, 21, 171, 201, 198,
	203, 215, 227, 191, 83, 122, 87, 111, 63, 177, 207, 205,
	217, 223, 229, 193, 157, 158, 159, 153, 147, 183, 219, 212,
	16, 233, 235, 237, 239, 241, 244, 247, 250, 254, 231,
}

func styleOf(part ircfmt.FormattedSubstring, style tcell.Style) tcell.Style {
	if !part.IsFormatted() {
		return style
	}
	known := func(c ircfmt.ColorCode) bool { return c.IsSet && int(c.Value) < len(ircColours) }
	fore, back := part.ForegroundColor, part.BackgroundColor
	if known(fore) && (known(back) || !vanishes(ircColours[fore.Value])) {
		style = style.Foreground(tcell.PaletteColor(ircColours[fore.Value]))
	}
	if known(back) {
		style = style.Background(tcell.PaletteColor(ircColours[back.Value]))
	}
	return style.Bold(part.Bold).Italic(part.Italic).Underline(part.Underline).StrikeThrough(part.Strikethrough).Reverse(part.ReverseColor)
}

// vanishes reports whether a colour is so near white or black that one kind of terminal would hide it.
func vanishes(number int) bool {
	r, g, b := tcell.PaletteColor(number).RGB()
	return max(r, g, b) < 0x40 || min(r, g, b) > 0xb0
}
