package tui

import (
	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

// A notice is one that stands at the bouncer.
type notice struct {
	id, text string
}

func (n *network) fetchNotices() {
	if !n.sluice || n.lists() {
		return
	}
	n.query(wire.New("SLUICE", "NOTICES"), func(replies []engine.Message, _ error) {
		n.notices = nil
		for _, m := range replies {
			if m.Command == "SLUICE" && len(m.Params) == 4 {
				n.notices = append(n.notices, notice{m.Params[1], m.Params[3]})
			}
		}
	})
}

func (n *network) dismiss(id string) {
	n.query(wire.New("SLUICE", "DISMISS", id), func([]engine.Message, error) { n.fetchNotices() })
}

func (n *network) listNotices() {
	var choices []choice
	for _, notice := range n.notices {
		choices = append(choices, choice{notice.text, func() { n.dismiss(notice.id) }})
	}
	if len(choices) == 0 {
		n.flash = "There are no notices"
		return
	}
	n.overlay = newPicker("Notices: Enter dismisses one", append(choices, choice{"Dismiss all", func() { n.dismiss("all") }}))
}
