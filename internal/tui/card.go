package tui

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// A card shows all that is known of a person.
type card struct {
	network *network
	nick    string
	profile metadata.Profile
	whois   [][2]string
	// state says that the profile is on its way, or why it is not.
	state string
	top   int
}

func (n *network) showCard(nick string) {
	c := &card{network: n, nick: nick, profile: n.profileOf(nick), state: "Refreshing…"}
	n.overlay = c
	n.query(wire.New("WHOIS", nick), func(replies []engine.Message, _ error) {
		for i := range replies {
			c.whois = append(c.whois, whoisFacts(&replies[i])...)
		}
	})
	if !n.sluice {
		if err := ask(n, func(core *engine.Core) error { return core.Profiles().Refresh(cardAsker, nick) }); err != nil {
			c.setProfile(nil, err)
		}
		return
	}
	n.query(wire.New("SLUICE", "REFRESH", nick), func(replies []engine.Message, err error) {
		var profile metadata.Profile
		for _, u := range updatesIn(replies) {
			profile = append(profile, u.Entry)
		}
		slices.SortFunc(profile, func(a, b metadata.Entry) int { return strings.Compare(a.Key, b.Key) })
		c.setProfile(profile, err)
	})
}

func (c *card) setProfile(profile metadata.Profile, err error) {
	c.state = ""
	switch {
	case err == nil:
		c.profile = profile
	case !errors.Is(err, metadata.ErrUnsupported):
		c.state = "No fresh profile: " + err.Error()
	}
}

func whoisFacts(m *engine.Message) [][2]string {
	param := func(i int) string { return wire.Param(&m.Message, i) }
	switch m.Command {
	case irc.RPL_WHOISUSER:
		return [][2]string{{"real name", m.Text()}, {"address", param(2) + "@" + param(3)}}
	case irc.RPL_WHOISSERVER:
		return [][2]string{{"server", param(2)}}
	case irc.RPL_WHOISCHANNELS:
		return [][2]string{{"channels", m.Text()}}
	case irc.RPL_WHOISIDLE:
		idle, _ := time.ParseDuration(param(2) + "s")
		return [][2]string{{"idle", idle.String()}}
	case irc.RPL_AWAY:
		return [][2]string{{"away", m.Text()}}
	case rplWhoisAccount:
		return [][2]string{{"account", param(2)}}
	case irc.RPL_ENDOFWHOIS, irc.RPL_WHOISKEYVALUE:
		return nil
	default:
		return [][2]string{{"whois", strings.Join(m.Params[min(2, len(m.Params)):], " ")}}
	}
}

const rplWhoisAccount = "330"

func (c *card) draw(u *ui, whole area) {
	width := min(whole.width-4, 76)
	portrait := c.portrait(u, min(max(width/3, 2), 2*(whole.height-4), 24)&^1)
	left := 0
	if len(portrait) > 0 {
		left = portrait[0].width() + 2
	}
	facts := [][2]string{}
	for _, entry := range c.profile {
		if !strings.HasPrefix(entry.Key, "soju.im/") { // those are our own settings, kept by the bouncer
			facts = append(facts, [2]string{entry.Key, entry.Value})
		}
	}
	rows := wrap(signature(c.nick, c.profile, width-left, bold.Foreground(colourOf(c.nick))), width-left)
	for _, fact := range append(facts, c.whois...) {
		rows = append(rows, wrap(append(row{{fact[0] + "  ", faint}}, formatted(fact[1], normal)...), width-left)...)
	}
	hint := "m message  Esc close"
	if p := u.picture(c.profile.Get(metadata.Avatar), false); p != nil && p.err != nil {
		rows = append(rows, wrap(row{{"No picture: " + p.err.Error(), alert}}, width-left)...)
	} else if p == nil && c.profile.Get(metadata.Avatar) != "" {
		hint = "i load the picture (its host sees your address)  " + hint
	}
	if c.state != "" {
		rows = append(rows, wrap(row{{c.state, faint}}, width-left)...)
	}
	hints := wrap(row{{hint, accent}}, width)
	a := whole.box("Profile", width, max(len(rows), len(portrait))+1+len(hints))
	body := a.part(0, 0, a.width, a.height-len(hints))
	body.writeRows(0, portrait, new(int))
	body.writeRows(left, rows, &c.top)
	a.part(0, body.height, a.width, len(hints)).writeRows(0, hints, new(int))
}

func (c *card) portrait(u *ui, side int) (rows []row) {
	if u.screen.Colors() == 0 || side < 4 {
		return nil
	}
	if p := u.picture(c.profile.Get(metadata.Avatar), false); p != nil && p.image != nil {
		return halfBlocks(p.image, side)
	}
	const blank = "          "
	style := chipStyle(c.nick)
	rows = slices.Repeat([]row{{{blank, style}}}, 5)
	rows[2] = row{{blank[:4] + initials(c.nick, c.profile) + blank[:4], style}}
	return rows
}

func (c *card) key(u *ui, key *tcell.EventKey) {
	switch {
	case key.Key() != tcell.KeyRune:
		c.top += scrollBy(key)
	case key.Rune() == 'i':
		u.picture(c.profile.Get(metadata.Avatar), true)
	case key.Rune() == 'm':
		u.overlay = nil
		u.open(c.network.buffer(c.nick))
	}
}
