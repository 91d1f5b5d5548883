package bouncer

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

const (
	// awayDelay lets a device reconnect without the user's seeming to leave.
	awayDelay   = 5 * time.Second
	autoAway    = "Away"
	unspecified = "*"
)

// awayState makes one AWAY of those of all devices.
type awayState struct {
	// upstreamAway is what the server has been told on this connection.
	upstreamAway string
	awayRequest  engine.RequestID // that tells it so
	// partingAway is the reason that a device had given when it left.
	partingAway string
	cancelAway  func() // set while the delay runs
}

func (d *device) awayReply(away bool) ircmsg.Message {
	if away {
		return d.numeric(irc.RPL_NOWAWAY, "You have been marked as being away")
	}
	return d.numeric(irc.RPL_UNAWAY, "You are no longer marked as being away")
}

func (d *device) handleAway(r *reply, m *ircmsg.Message) {
	n, reason := d.network, oneLine(wire.Param(m, 0))
	d.away = strings.Clone(reason)
	r.send(d.awayReply(reason != ""))
	if n == nil {
		return
	}
	// A reason, or its end, is the user's word for all their devices.
	if reason != unspecified {
		wasAway := n.upstreamAway != "" && n.upstreamAway != autoAway
		for _, other := range n.devices {
			if other != d && other.away != unspecified {
				other.away = ""
				if wasAway != (reason != "") {
					other.send(other.awayReply(reason != ""))
				}
			}
		}
	}
	n.updateAway()
}

// chosenAway returns the reason that an attached device has given, if any has.
func (n *network) chosenAway() string {
	for _, d := range n.devices {
		if d.away != "" && d.away != unspecified {
			return d.away
		}
	}
	return ""
}

// unattended reports whether the user is at none of their devices.
func (n *network) unattended() bool {
	return n.chosenAway() != "" || !slices.ContainsFunc(n.devices, func(d *device) bool { return d.away == "" })
}

func (n *network) deviceLeft(d *device) {
	if d.away != "" && d.away != unspecified {
		n.partingAway = d.away
		for _, other := range n.devices {
			if other.away == "" && !n.unattended() { // the reason ends, since the user is at that one
				other.send(other.awayReply(false))
			}
		}
	}
	n.updateAway()
}

func (n *network) updateAway() {
	if !n.unattended() {
		n.partingAway = ""
	}
	reason := cmp.Or(n.chosenAway(), n.partingAway)
	if reason == "" && n.unattended() && !n.settings.NoAutoAway {
		if n.cancelAway == nil {
			n.cancelAway = n.after(awayDelay, func() {
				n.cancelAway = nil
				n.sendAway(autoAway)
			})
		}
		return
	}
	if n.cancelAway != nil {
		n.cancelAway()
		n.cancelAway = nil
	}
	n.sendAway(reason)
}

func (n *network) sendAway(reason string) {
	if !n.core.Ready() || reason == n.upstreamAway {
		return
	}
	away := wire.New("AWAY", reason)
	if reason == "" {
		away.Params = nil
	}
	n.core.Cancel(n.awayRequest) // the server may have told the last one to wait
	id, err := n.core.Send(away)
	if err != nil {
		n.log.Warn("cannot send AWAY", "err", err)
		return
	}
	n.upstreamAway, n.awayRequest = reason, id
}

// finishAway takes back what the devices were told, if the server has refused it for good.
func (n *network) finishAway(e engine.Done) {
	if e.Request != n.awayRequest || e.Err == nil || !n.core.Ready() || errors.Is(e.Err, engine.ErrTimeout) {
		return
	}
	away := n.core.State().Self().Away()
	if !away {
		n.upstreamAway, n.partingAway = "", ""
	}
	for _, d := range n.devices {
		if d.away != "" && d.away != unspecified {
			d.send(d.notice("Your away message was not set: " + e.Err.Error()))
			d.send(d.awayReply(away))
		}
		if !away && d.away != unspecified {
			d.away = ""
		}
	}
}
