package tui

import (
	"slices"

	"github.com/gdamore/tcell/v2"

	"example.com/sluice/internal/chat"
	"example.com/sluice/metadata"
)

// A profilePage is the overlay that shows all that is known of a person.
type profilePage struct {
	*chat.Whois
	network *chat.Network
	top     int
}

func showProfile(u *ui, n *chat.Network, nick string) {
	u.overlay = &profilePage{Whois: n.Profiles.Whois(nick), network: n}
}

func (p *profilePage) draw(u *ui, whole area) {
	width := min(whole.width-4, 76)
	portrait := p.portrait(u, min(max(width/3, 2), 2*(whole.height-4), 24)&^1)
	left := 0
	if len(portrait) > 0 {
		left = portrait[0].width() + 2
	}
	rows := wrap(fullName(p.Nick, p.Profile, width-left, nameStyle(p.Nick)), width-left)
	for _, fact := range p.Facts() {
		rows = append(rows, wrap(append(row{{fact.Label + "  ", faint}}, formatted(fact.Value, normal)...), width-left)...)
	}
	hint := "m message  Esc close"
	if pic := u.avatars.picture(p.Profile.Get(metadata.Avatar), false); pic != nil && pic.err != nil {
		rows = append(rows, wrap(row{{"No picture: " + pic.err.Error(), alert}}, width-left)...)
	} else if pic == nil && p.Profile.Get(metadata.Avatar) != "" {
		hint = "i load the picture (its host sees your address)  " + hint
	}
	if p.Refreshing {
		rows = append(rows, row{{"Refreshing…", faint}})
	} else if p.Err != nil {
		rows = append(rows, wrap(row{{"Could not refresh the profile: " + p.Err.Error(), faint}}, width-left)...)
	}
	hints := wrap(row{{hint, accent}}, width)
	a := whole.box("Profile", width, max(len(rows), len(portrait))+1+len(hints))
	body := a.part(0, 0, a.width, a.height-len(hints))
	body.writeRows(0, portrait, new(int))
	body.writeRows(left, rows, &p.top)
	a.part(0, body.height, a.width, len(hints)).writeRows(0, hints, new(int))
}

func (p *profilePage) portrait(u *ui, side int) (rows []row) {
	if !u.avatars.colour || side < 4 {
		return nil
	}
	if pic := u.avatars.picture(p.Profile.Get(metadata.Avatar), false); pic != nil && pic.image != nil {
		return halfBlocks(pic.image, side)
	}
	const blank = "          "
	style := iconStyle(p.Nick)
	rows = slices.Repeat([]row{{{blank, style}}}, 5)
	rows[2] = row{{blank[:4] + initials(p.Nick, p.Profile) + blank[:4], style}}
	return rows
}

func (p *profilePage) key(u *ui, key *tcell.EventKey) {
	switch {
	case key.Key() != tcell.KeyRune:
		p.top += scrollBy(key)
	case key.Rune() == 'i':
		u.avatars.picture(p.Profile.Get(metadata.Avatar), true)
	case key.Rune() == 'm':
		u.overlay = nil
		u.chat.Open(p.network.Buffer(p.Nick))
	}
}
