package device

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// maxMonitored bounds one device's list. The engine merges all into the one that the upstream has.
const maxMonitored = 200

// A monitorList holds the nicks that one device has asked to MONITOR.
type monitorList struct {
	nicks []string
}

func handleMonitor(n network.Locked, r *reply, m *ircmsg.Message) {
	l := &r.device.monitored
	core := n.Core
	nicks := strings.FieldsFunc(wire.Param(m, 1), func(r rune) bool { return r == ',' || r == ' ' })
	switch strings.ToUpper(m.Params[0]) {
	case "+":
		l.add(n, r, nicks)
	case "-":
		for _, nick := range nicks {
			if i := l.index(n, nick); i >= 0 {
				core.Unmonitor(l.nicks[i])
				l.nicks = slices.Delete(l.nicks, i, i+1)
			}
		}
	case "C":
		core.Unmonitor(l.nicks...)
		l.nicks = nil
	case "L":
		sendList(r, irc.RPL_MONLIST, l.nicks)
		r.numeric(irc.RPL_ENDOFMONLIST, "End of MONITOR list")
	case "S":
		sendPresence(n, r, l.nicks)
	default:
		r.fail("INVALID_PARAMS", "MONITOR takes +, -, C, L or S")
	}
}

func (l *monitorList) index(n network.Locked, nick string) int {
	return slices.IndexFunc(l.nicks, func(other string) bool { return n.Core.State().Equal(nick, other) })
}

func (l *monitorList) add(n network.Locked, r *reply, nicks []string) {
	var added, refused []string
	for _, nick := range nicks {
		switch {
		case l.index(n, nick) >= 0:
		case (engine.Config{Nick: nick}).Validate() != nil:
			r.numeric(irc.ERR_ERRONEUSNICKNAME, wire.Word(nick), "Erroneous nickname")
		case len(l.nicks) >= maxMonitored:
			refused = append(refused, nick)
		default:
			l.nicks, added = append(l.nicks, strings.Clone(nick)), append(added, nick)
		}
	}
	if n.Core.Monitor(added...) != nil {
		l.nicks, refused = l.nicks[:len(l.nicks)-len(added)], append(refused, added...)
	}
	sendPresence(n, r, slices.DeleteFunc(nicks, func(nick string) bool { return l.index(n, nick) < 0 }))
	for group := range wire.Pack(slices.Values(refused), wire.ListWidth, 0) {
		r.numeric(irc.ERR_MONLISTFULL, strconv.Itoa(maxMonitored), strings.Join(group, ","), "Monitor list is full")
	}
}

// sendPresence says what is known of nicks. News of the others follows when it comes.
func sendPresence(n network.Locked, r *reply, nicks []string) {
	var online, offline []string
	for _, nick := range nicks {
		switch p, known := n.Core.Presence(nick); {
		case isBot(nick):
			online = append(online, network.BotSource)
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

// changed tells d that a nick has come or gone, if it or the network's settings monitor that nick.
func (l *monitorList) changed(n network.Locked, d *device, p engine.Presence) {
	switch {
	case isBot(p.Nick):
	case l.index(n, p.Nick) >= 0:
		sendPresence(n, d.unsolicited(), []string{p.Nick})
	case !n.Monitors(p.Nick):
	case p.Online:
		d.out.send(d.notice(p.Nick + " is online"))
	default:
		d.out.send(d.notice(p.Nick + " is offline"))
	}
}

// excludes reports whether r came only through extended-monitor, about someone for whom this device did not ask.
func (l *monitorList) excludes(n network.Locked, caps capSet, r *storage.Record) bool {
	_, command, _ := wire.SplitCommand(r.Line)
	if commandCaps[command]&(capAccountNotify|capAwayNotify|capChghost|capSetname) == 0 {
		return false
	}
	state, nick := n.Core.State(), r.Nick()
	if person, known := state.Subject(nick).(*ircstate.Person); nick == "" || state.IsSelf(nick) || known && !state.IsNonMember(person) {
		return false
	}
	return !caps.has(capExtendedMonitor) || l.index(n, nick) < 0
}
