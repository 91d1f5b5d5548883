package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

// maxNetworks bounds the connections that a bouncer can make us open.
const maxNetworks = 100

// discover connects to each of a bouncer's networks, and drops those that it no longer has.
func (n *network) discover() {
	n.query(wire.New("BOUNCER", "LISTNETWORKS"), func(replies []engine.Message, err error) {
		if err != nil {
			return
		}
		listed := map[string]bool{}
		for i := range replies {
			listed[wire.Param(&replies[i].Message, 1)] = true
		}
		for _, other := range slices.Clone(n.networks) {
			if other != n && !listed[other.id] {
				n.drop(other)
			}
		}
		if len(n.networks) == 1 && n.overlay == nil {
			n.askForNetwork()
		}
	})
}

// noteNetwork takes a BOUNCER NETWORK.
func (n *network) noteNetwork(m *engine.Message) {
	if m.Command != "BOUNCER" || wire.Param(&m.Message, 0) != "NETWORK" || len(m.Params) < 3 || n != n.home {
		return
	}
	attrs := map[string]string{}
	for attr := range strings.SplitSeq(m.Params[2], ";") {
		key, value, _ := strings.Cut(attr, "=")
		attrs[key] = ircmsg.UnescapeTagValue(value)
	}
	var subject *network
	if i := slices.IndexFunc(n.networks, func(other *network) bool { return other.id == m.Params[1] }); i >= 0 {
		subject = n.networks[i]
	}
	renamed := subject != nil && attrs["name"] != "" && attrs["name"] != subject.name
	if subject != nil && subject != n && (renamed || m.Params[2] == "*") {
		n.drop(subject)
		subject = nil
	}
	if name := cmp.Or(attrs["name"], attrs["host"]); subject == nil && name != "" && n.lists() && len(n.networks) <= maxNetworks {
		var err error
		if subject, err = n.connect(name, name); err != nil {
			n.server.report(err)
			return
		}
		subject.id, n.networks = m.Params[1], append(n.networks, subject)
		if n.current == n.server {
			n.current, n.view = subject.server, subject.server
		}
	}
	if subject != nil {
		subject.noteState(attrs)
	}
}

func (n *network) noteState(attrs map[string]string) {
	switch state := attrs["state"]; {
	case state == "connected":
		n.upstreamFault = ""
	case attrs["error"] != "":
		n.upstreamFault = attrs["error"]
	case state != "" && n.upstreamFault == "":
		n.upstreamFault = "the bouncer is " + state
	}
}

func (u *ui) drop(n *network) {
	n.stop()
	u.networks = slices.DeleteFunc(u.networks, func(other *network) bool { return other == n })
	if u.current.network == n {
		u.open(u.listed()[0])
	}
}
