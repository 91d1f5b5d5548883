package tui

import (
	"slices"
	"strings"

	"example.com/sluice/internal/tui/graphics"
	"example.com/sluice/metadata"
)

// portrait returns someone's large avatar, at most side cells wide.
func (a *avatars) portrait(nick string, profile metadata.Profile, side int) (rows []row) {
	if !a.colour || side < 4 {
		return nil
	}
	if pic := a.picture(profile.Get(metadata.Avatar), false); pic != nil && pic.image != nil {
		if a.largeOf != pic {
			a.release(&a.large)
			a.largeOf = pic
		}
		side = min(side, graphics.MaxSide)
		if rows = a.render(&a.large, pic.image, side); rows == nil {
			rows = slices.Repeat([]row{{{strings.Repeat(" ", side), normal}}}, side/2) // keeps the layout still
		}
		return rows
	}
	const blank = "          "
	style := iconStyle(nick)
	rows = slices.Repeat([]row{{{blank, style}}}, 5)
	rows[2] = row{{blank[:4] + initials(nick, profile) + blank[:4], style}}
	return rows
}

// problem says why a profile's picture could not be fetched, if that is so.
func (a *avatars) problem(profile metadata.Profile, width int) []row {
	if pic := a.picture(profile.Get(metadata.Avatar), false); pic != nil && pic.err != nil {
		return wrap(row{{"No picture: " + pic.err.Error(), alert}}, width)
	}
	return nil
}

// profileHint names the keys that profileKey takes. Unless it is empty, it ends in a gap.
func (a *avatars) profileHint(profile metadata.Profile) string {
	if url := profile.Get(metadata.Avatar); url != "" && a.showsPictures() && !a.fetchAll && a.picture(url, false) == nil {
		return "i load the picture (its host sees your address)  I load everyone's  "
	}
	return ""
}

// profileKey reports whether a key in a profile is one for pictures, and acts on it. Those are i and I.
func (a *avatars) profileKey(profile metadata.Profile, key rune) bool {
	switch key {
	case 'i':
		a.picture(profile.Get(metadata.Avatar), true)
	case 'I':
		a.setFetchAll(!a.fetchAll)
	default:
		return false
	}
	return true
}
