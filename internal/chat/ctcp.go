package chat

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/internal/ctcp"
	"example.com/sluice/wire"
)

// CTCP sends a client-to-client request, such as VERSION. A PING without args carries the time.
func (o *Outbox) CTCP(target, verb, args string) {
	b, verb := o.buffer, strings.ToUpper(verb)
	if verb == "PING" && args == "" {
		args = strconv.FormatInt(time.Now().UnixMilli(), 10)
	}
	o.leaveMentions()
	b.show(Info, "Asked "+target+" for "+verb)
	b.Network.conn.submit((*engine.Core).Send, wire.New("PRIVMSG", target, wire.CTCP(strings.TrimSpace(verb+" "+args))), request{
		reply: func(m *engine.Message) bool { return m.Command == "PRIVMSG" }, // its echo would open a conversation
		done:  o.reportFailure("CTCP"),
	})
}

// answerCTCP answers a live request, unless Sluice is there to do that.
func answerCTCP(n *Network, m *engine.Message) {
	if n.viaSluice || m.Own && !n.buffers.mapping.Equal(m.Buffer, n.Nick) || n.Rules.hides(m) {
		return
	}
	if answer, _ := ctcp.Answer(m.Text()); answer != "" && n.ctcpLimit.Allow() {
		n.conn.query(wire.New("NOTICE", m.Nick(), answer), nil)
	}
}

func isCTCPReply(m *engine.Message) bool {
	_, isCTCP := wire.ParseCTCP(m.Text())
	return isCTCP && m.Command == "NOTICE"
}

func describeCTCPReply(m *engine.Message) string {
	body, _ := wire.ParseCTCP(m.Text())
	verb, answer, _ := strings.Cut(body, " ")
	if sent, err := strconv.ParseInt(answer, 10, 64); verb == "PING" && err == nil && !m.Historical {
		if took := time.Since(time.UnixMilli(sent)); took >= 0 && took < time.Hour {
			return fmt.Sprintf("%s answered PING in %v", m.Nick(), took.Round(time.Millisecond))
		}
	}
	return fmt.Sprintf("%s answered %s: %s", m.Nick(), verb, answer)
}
