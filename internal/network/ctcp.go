package network

import (
	"strings"
	"time"

	"golang.org/x/time/rate"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// A network answers ctcpBurst requests at once, and then one each ctcpEvery.
const (
	ctcpBurst = 3
	ctcpEvery = 5 * time.Second
)

// isCTCPRequest reports whether m is a CTCP that is not a message for every device, as an action
// or an offer is. Our own offer is not, since our other devices would take it as made to them.
func isCTCPRequest(m *engine.Message) bool {
	body, isCTCP := wire.ParseCTCP(m.Text())
	return m.Command == "PRIVMSG" && isCTCP && !strings.HasPrefix(body, "ACTION") && (m.Own || !wire.IsOffer(body))
}

// answerCTCP gives a request one responder: the bouncer for what it knows, and
// otherwise one device. None is stored, or each device would answer it on playback.
func answerCTCP(n Locked, m *engine.Message, r *storage.Record) {
	if n.ctcpLimit == nil {
		n.ctcpLimit = rate.NewLimiter(rate.Every(ctcpEvery), ctcpBurst)
	}
	if m.Own && !n.Core.State().IsSelf(m.Buffer) || n.Decide(r).Ignored {
		return
	}
	if !n.ctcpLimit.AllowN(n.Core.Now(), 1) {
		n.countOverflow(ctcpOverflow)
		return
	}
	if answer, known := wire.AnswerCTCP(m.Text()); !known {
		n.Notify(CTCPRequest{*r, n.presence.ActiveDevice()})
	} else if answer != "" {
		_, _ = n.Core.SendBackground(wire.New("NOTICE", m.Nick(), answer)) // an answer is optional
	}
}
