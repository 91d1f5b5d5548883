package bouncer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// maxMonitored bounds one device's list. The engine merges all into the one that the upstream has.
const maxMonitored = 200

func (d *device) handleMonitor(r *reply, m *ircmsg.Message) {
	core := d.network.core
	nicks := strings.FieldsFunc(wire.Param(m, 1), func(r rune) bool { return r == ',' || r == ' ' })
	switch strings.ToUpper(m.Params[0]) {
	case "+":
		d.monitor(r, nicks)
	case "-":
		for _, nick := range nicks {
			if i := d.monitoredAt(nick); i >= 0 {
				core.Unmonitor(d.monitored[i])
				d.monitored = slices.Delete(d.monitored, i, i+1)
			}
		}
	case "C":
		core.Unmonitor(d.monitored...)
		d.monitored = nil
	case "L":
		sendList(r, irc.RPL_MONLIST, d.monitored)
		r.numeric(irc.RPL_ENDOFMONLIST, "End of MONITOR list")
	case "S":
		d.sendPresence(r, d.monitored)
	default:
		r.fail("INVALID_PARAMS", "MONITOR takes +, -, C, L or S")
	}
}

func (d *device) monitoredAt(nick string) int {
	return slices.IndexFunc(d.monitored, func(other string) bool { return d.network.core.State().Equal(nick, other) })
}

func (d *device) monitor(r *reply, nicks []string) {
	var added, refused []string
	for _, nick := range nicks {
		switch {
		case d.monitoredAt(nick) >= 0:
		case (engine.Config{Nick: nick}).Validate() != nil:
			r.numeric(irc.ERR_ERRONEUSNICKNAME, wire.Word(nick), "Erroneous nickname")
		case len(d.monitored) >= maxMonitored:
			refused = append(refused, nick)
		default:
			d.monitored, added = append(d.monitored, strings.Clone(nick)), append(added, nick)
		}
	}
	if d.network.core.Monitor(added...) != nil {
		d.monitored, refused = d.monitored[:len(d.monitored)-len(added)], append(refused, added...)
	}
	d.sendPresence(r, slices.DeleteFunc(nicks, func(nick string) bool { return d.monitoredAt(nick) < 0 }))
	for group := range wire.Pack(slices.Values(refused), wire.ListWidth, 0) {
		r.numeric(irc.ERR_MONLISTFULL, strconv.Itoa(maxMonitored), strings.Join(group, ","), "Monitor list is full")
	}
}

// sendPresence says what is known of nicks. News of the others follows when it comes.
func (d *device) sendPresence(r *reply, nicks []string) {
	var online, offline []string
	for _, nick := range nicks {
		switch p, known := d.network.core.Presence(nick); {
		case isBot(nick):
			online = append(online, botSource)
		case known && p.Online:
			online = append(online, p.Mask)
		case known:
			offline = append(offline, nick)
		}
	}
	sendList(r, irc.RPL_MONONLINE, online)
	sendList(r, irc.RPL_MONOFFLINE, offline)
}

func sendList(r *reply, numeric string, entries []string) {
	for group := range wire.Pack(slices.Values(entries), wire.ListWidth, 0) {
		r.numeric(numeric, strings.Join(group, ","))
	}
}

func (n *network) presenceChanged(p engine.Presence) {
	wanted := slices.ContainsFunc(splitList(n.settings.Monitor), func(nick string) bool { return n.core.State().Equal(nick, p.Nick) })
	for _, d := range n.devices {
		switch {
		case isBot(p.Nick):
		case d.monitoredAt(p.Nick) >= 0:
			d.sendPresence(d.unasked(), []string{p.Nick})
		case wanted && p.Online:
			d.send(d.notice(p.Nick + " is online"))
		case wanted:
			d.send(d.notice(p.Nick + " is offline"))
		}
	}
}

// strangerOf returns whom r is about if only extended-monitor can have brought it, or else "".
func (n *network) strangerOf(r *storage.Record) string {
	if r.Seq != 0 {
		return ""
	}
	_, command, _ := wire.SplitCommand(r.Line)
	if commandCaps[command]&(capAccountNotify|capAwayNotify|capChghost|capSetname) == 0 {
		return ""
	}
	state := n.core.State()
	if person, known := state.Subject(r.Nick()).(*ircstate.Person); state.IsSelf(r.Nick()) || known && !state.IsNonMember(person) {
		return ""
	}
	return r.Nick()
}
