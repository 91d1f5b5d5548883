package tui

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

func (n *network) search(text string) error {
	if !n.has(searchCap) {
		return errors.New("this server cannot search; a bouncer such as Sluice can")
	}
	attrs := "text=" + ircmsg.EscapeTagValue(text)
	if !n.sluice { // soju searches only one buffer at a time
		if n.current.name == "" {
			return errors.New("open the channel or conversation to search")
		}
		attrs += ";in=" + ircmsg.EscapeTagValue(n.current.name)
	}
	n.flash = "Searching…"
	n.query(wire.New("SEARCH", attrs), func(results []engine.Message, err error) {
		var choices []choice
		for _, m := range slices.Backward(results) {
			if l := n.lineOf(&m); l != nil && l.isTalk() {
				name := wire.Param(&m.Message, 0)
				if n.mapping.Equal(name, n.nick) {
					name = l.nick
				}
				label := m.Time.Local().Format("2006-01-02 15:04") + "  " + name + "  " + l.nick + ": " + plain(l.text)
				choices = append(choices, choice{label, func() { n.showContext(name, &m) }})
			}
		}
		n.flash = ""
		switch {
		case err != nil:
			n.flash = "The search failed: " + reason(err)
		case len(choices) == 0:
			n.flash = "Nothing matches " + text
		default:
			n.overlay = newPicker("Results for "+text, choices)
		}
	})
	return nil
}

// showContext shows the history around a message in a buffer of its own, which leaves no hole in the real one.
func (n *network) showContext(name string, m *engine.Message) {
	home := n.buffer(name)
	n.open(home)
	b := &buffer{network: n, name: home.name, channel: home.channel}
	b.seen = time.Now().Add(24 * time.Hour) // nothing in it is news
	n.view = b
	b.page("AROUND", reference(m), func(page []engine.Message) {
		b.takeAll(page)
		if len(b.lines) == 0 || n.view != b {
			return
		}
		b.oldest, b.newest = reference(&page[0]), reference(&page[len(page)-1])
		n.selected = cmp.Or(b.byID[wire.Tag(&m.Message, "msgid")], b.lines[max(b.after(m.Time)-1, 0)])
		b.anchor = n.selected
		n.scroll(n.timeline.height / 2)
	})
}
