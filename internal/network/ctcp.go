package network

import (
	"example.com/sluice/engine"
	"example.com/sluice/internal/ctcp"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// isForOneClient reports whether m is a CTCP that is not a message for every device, as an action
// or an offer is. Our own offer is not, since our other devices would take it as made to them.
func isForOneClient(m *engine.Message) bool {
	return ctcp.IsRequest(&m.Message) || m.Own && ctcp.IsOffer(&m.Message)
}

// answerCTCP gives a request one responder: the bouncer for what it knows, and
// otherwise one device. None is stored, or each device would answer it on playback.
func answerCTCP(n Locked, m *engine.Message, r *storage.Record) {
	if n.ctcpLimit == nil {
		n.ctcpLimit = ctcp.NewLimiter()
	}
	if m.Own && !n.Core.State().IsSelf(m.Buffer) || n.Preferences.Decide(n, r).Ignored {
		return
	}
	if !n.ctcpLimit.AllowN(n.Core.Now(), 1) {
		n.Notices.countOverflow(n, ctcpOverflow)
		return
	}
	if answer, known := ctcp.Answer(m.Text()); !known {
		n.Notify(CTCPRequest{*r, n.presence.ActiveDevice()})
	} else if answer != "" {
		_, _ = n.Core.SendBackground(wire.New("NOTICE", m.Nick(), answer)) // an answer is optional
	}
}
