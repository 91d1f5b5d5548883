package device

import (
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/wire"
)

func awayReply(d *device, away bool) ircmsg.Message {
	if away {
		return d.numeric(irc.RPL_NOWAWAY, "You have been marked as being away")
	}
	return d.numeric(irc.RPL_UNAWAY, "You are no longer marked as being away")
}

func handleAway(n network.Locked, r *reply, m *ircmsg.Message) {
	d, reason := r.device, strings.Clone(notices.OneLine(wire.Param(m, 0)))
	r.send(awayReply(d, reason != ""))
	if d.registration != nil {
		d.registration.away = reason
	} else if n.Exists() {
		tracker, owner := n.Presence()
		tracker.Set(owner, d, reason)
	}
}

// AwayChanged implements [presence.Device].
func (d *device) AwayChanged(away bool, refusal error) {
	defer d.closeOnPanic()
	if refusal != nil {
		d.out.send(d.notice("Your away message was not set: " + refusal.Error()))
	}
	d.out.send(awayReply(d, away))
}
