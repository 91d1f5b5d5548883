package bouncer

import (
	"slices"
	"strings"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// A network answers ctcpBurst requests at once, and then one each ctcpEvery.
const (
	ctcpBurst = 3
	ctcpEvery = 5 * time.Second
)

func isCTCPRequest(m *engine.Message) bool {
	text := m.Text()
	return m.Command == "PRIVMSG" && strings.HasPrefix(text, "\x01") && !strings.HasPrefix(text, "\x01ACTION")
}

// takeCTCP gives a request one responder: the bouncer for what it knows, and
// otherwise one device. None is stored, or each device would answer it on playback.
func (n *network) takeCTCP(m *engine.Message, r *storage.Record, asker *pending) {
	if asker != nil {
		asker.answer(m, r)
	}
	if m.Own && !n.core.State().IsSelf(m.Buffer) || n.isBlocked(r) || !n.ctcpLimit.AllowN(n.core.Now(), 1) {
		return
	}
	request, _, _ := strings.Cut(m.Text()[1:], "\x01") // so that an answer cannot hold a second request
	verb, _, _ := strings.Cut(request, " ")
	answer, known := map[string]string{
		"VERSION": "VERSION Sluice", "CLIENTINFO": "CLIENTINFO ACTION CLIENTINFO PING VERSION", "PING": request,
	}[strings.ToUpper(verb)]
	switch {
	case known && len(answer) < wire.MaxBody/2:
		_, _ = n.core.SendBackground(wire.New("NOTICE", m.Nick(), "\x01"+answer+"\x01")) // nobody is owed an answer
	case !known && len(n.devices) > 0:
		present := max(slices.IndexFunc(n.devices, func(d *device) bool { return d.away == "" }), 0)
		n.devices[present].unasked().sendRecord(r)
	}
}
