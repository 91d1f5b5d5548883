package tui

import (
	"github.com/gdamore/tcell/v2"

	"example.com/sluice/internal/chat"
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
	portrait := u.avatars.portrait(p.Nick, p.Profile, min(max(width/3, 2), 2*(whole.height-4), 24)&^1)
	left := 0
	if len(portrait) > 0 {
		left = portrait[0].width() + 2
	}
	rows := wrap(fullName(p.Nick, p.Profile, width-left, nameStyle(p.Nick)), width-left)
	for _, fact := range p.Facts() {
		rows = append(rows, wrap(append(row{{fact.Label + "  ", faint}}, formatted(fact.Value, normal)...), width-left)...)
	}
	hint := u.avatars.profileHint(p.Profile) + p.actionHints(u) + "m message  Esc close"
	rows = append(rows, u.avatars.problem(p.Profile, width-left)...)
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

func (p *profilePage) key(u *ui, key *tcell.EventKey) {
	switch {
	case key.Key() != tcell.KeyRune:
		p.top += scrollBy(key)
	case u.avatars.profileKey(p.Profile, key.Rune()):
	case key.Rune() == 'm':
		u.overlay = nil
		u.chat.Open(p.network.Buffer(p.Nick))
	default:
		p.act(u, key.Rune())
	}
}
