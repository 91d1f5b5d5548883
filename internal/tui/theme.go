package tui

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"strconv"
	"strings"

	"github.com/gdamore/tcell/v2"

	"example.com/sluice/internal/config"
)

// Drawing code names a colour by its role. The canvas has the theme put real colours in their place.
const (
	faintColour = tcell.ColorSpecial | (1<<16 + iota)
	accentColour
	alertColour
	barColour
	barTextColour
	initialsColour
	firstNickColour // and one more for each value of a nick's hash
)

// No information is given by colour alone.
var (
	normal  = tcell.StyleDefault
	bold    = normal.Bold(true)
	faint   = normal.Foreground(faintColour)
	inverse = normal.Reverse(true)
	alert   = bold.Foreground(alertColour)
	accent  = normal.Foreground(accentColour)
	bar     = normal.Foreground(barTextColour).Background(barColour)
)

func colourOf(nick string) tcell.Color {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(strings.ToLower(nick)))
	return firstNickColour + tcell.Color(hash.Sum32()>>16)
}

// A theme gives each role its colour. A role that it lacks has the terminal's own.
type theme struct {
	roles map[tcell.Color]tcell.Color
	nicks []tcell.Color
}

var roleNames = map[string]tcell.Color{
	"text": tcell.ColorDefault, "background": tcell.ColorReset, "faint": faintColour, "accent": accentColour,
	"alert": alertColour, "bar": barColour, "bar-text": barTextColour, "initials": initialsColour,
}

// paletteTheme returns a theme from numbers in the terminal's palette. The bars are in reverse video unless they have one.
func paletteTheme(roles map[tcell.Color]int, nicks ...int) *theme {
	t := &theme{roles: map[tcell.Color]tcell.Color{}}
	for role, number := range roles {
		t.roles[role] = tcell.PaletteColor(number)
	}
	for _, number := range nicks {
		t.nicks = append(t.nicks, tcell.PaletteColor(number))
	}
	return t
}

var themes = map[string]*theme{
	// Mid tones, which show on light and on dark.
	"default": paletteTheme(map[tcell.Color]int{faintColour: 244, accentColour: 32, alertColour: 167, barColour: 24, barTextColour: 231, initialsColour: 231},
		28, 30, 31, 32, 33, 63, 64, 65, 68, 98, 100, 130, 131, 133, 136, 162, 166, 168),
	"dark": paletteTheme(map[tcell.Color]int{faintColour: 245, accentColour: 75, alertColour: 210, barColour: 237, barTextColour: 253, initialsColour: 16},
		74, 79, 81, 111, 114, 141, 149, 175, 176, 179, 180, 186, 211, 215, 217),
	"light": paletteTheme(map[tcell.Color]int{faintColour: 242, accentColour: 25, alertColour: 160, barColour: 253, barTextColour: 235, initialsColour: 231},
		22, 23, 24, 25, 26, 28, 55, 58, 61, 88, 90, 94, 125, 126, 130),
	// Only the 16 colours that the terminal's own scheme sets.
	"terminal": paletteTheme(map[tcell.Color]int{faintColour: 8, accentColour: 4, alertColour: 1, initialsColour: 0}, 2, 3, 4, 5, 6, 10, 12, 13, 14),
}

func parseTheme(s *Settings) (*theme, error) {
	base, err := choose("theme", cmp.Or(s.Theme, "default"), themes)
	if err != nil {
		return nil, err
	}
	t := &theme{roles: maps.Clone(base.roles), nicks: base.nicks}
	if len(s.NickColors) > 0 {
		t.nicks = make([]tcell.Color, len(s.NickColors))
	}
	for i, text := range s.NickColors {
		if t.nicks[i], err = parseColour(text); err != nil {
			return nil, config.Invalid(err, "nick-colors")
		}
	}
	return t, eachEntry("colors", s.Colors, func(name, text string) (err error) {
		role, known := roleNames[name]
		if !known {
			return fmt.Errorf("there is no colour for %q; there is one for %s", name, namesOf(roleNames))
		}
		t.roles[role], err = parseColour(text)
		return err
	})
}

func parseColour(text string) (tcell.Color, error) {
	if number, err := strconv.ParseUint(text, 10, 8); err == nil {
		return tcell.PaletteColor(int(number)), nil
	}
	colour := tcell.GetColor(strings.ToLower(text))
	if colour == tcell.ColorDefault && text != "default" {
		return colour, fmt.Errorf(`%q is not a colour; write a name such as "teal", "#5f87af", "0" to "255", or "default"`, text)
	}
	return colour, nil
}

// apply returns style with real colours in place of roles. On a screen without colours, a bar is in reverse video.
func (t *theme) apply(style tcell.Style, colours bool) tcell.Style {
	fore, back, _ := style.Decompose()
	if back == barColour && (!colours || t.roles[barColour] == tcell.ColorDefault) {
		style, fore, back = style.Reverse(true), tcell.ColorDefault, tcell.ColorDefault
	}
	return style.Foreground(t.colour(fore)).Background(t.colour(cmp.Or(back, roleNames["background"])))
}

func (t *theme) colour(role tcell.Color) tcell.Color {
	switch {
	case role.Valid():
		return role
	case role >= firstNickColour:
		return t.nicks[int(role-firstNickColour)%len(t.nicks)]
	default:
		return t.roles[role]
	}
}
