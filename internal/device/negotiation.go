package device

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/network"
	"example.com/sluice/wire"
)

// A negotiation is the state of a device's CAP exchange.
type negotiation struct {
	offered capSet
	v302    bool
	// open holds registration back until CAP END.
	open bool
	// external is set if the device has a certificate for SASL EXTERNAL.
	external bool
}

func handleCap(n network.Locked, r *reply, m *ircmsg.Message) {
	d := r.device
	switch verb := strings.ToUpper(m.Params[0]); verb {
	case "LS":
		d.negotiation.open = true
		if version, _ := strconv.Atoi(wire.Param(m, 1)); version >= 302 {
			d.negotiation.v302 = true
			d.caps |= capNotify
		}
		listed := d.negotiation.offered
		if !d.negotiation.v302 { // the list must fit in 512 bytes; what is left out can still be requested
			listed &^= capNoNamesDraft | capNoNamesSoju | capAttention | capWebPush | capWebPushDraft | capAccountRequired
		}
		names := listed.names(d.negotiation.v302)
		if i := slices.Index(names, "sasl=PLAIN"); i >= 0 && d.negotiation.external {
			names[i] += ",EXTERNAL"
		}
		listCaps(r, verb, names)
	case "LIST":
		listCaps(r, verb, d.caps.names(false))
	case "REQ":
		d.negotiation.open = true
		requestCaps(n, r, wire.Param(m, 1))
	case "END":
		d.negotiation.open = false
	default:
		r.numeric(irc.ERR_INVALIDCAPCMD, wire.Word(verb), "Unknown CAP subcommand")
	}
}

func listCaps(r *reply, verb string, names []string) {
	d := r.device
	// Without version 302 there is no way to continue a list on another line.
	width := wire.MaxBody - 100
	if !d.negotiation.v302 {
		width = wire.MaxLine
	}
	last := ""
	for group := range wire.Pack(slices.Values(names), width, 0) {
		if last != "" {
			r.send(capMessage(d, verb, "*", last))
		}
		last = strings.Join(group, " ")
	}
	r.send(capMessage(d, verb, last))
}

func requestCaps(n network.Locked, r *reply, list string) {
	d := r.device
	caps := d.caps
	for name := range strings.FieldsSeq(list) {
		name, disable := strings.CutPrefix(name, "-")
		i := slices.IndexFunc(capabilities, func(c capability) bool { return c.name == name })
		switch {
		case i < 0, capabilities[i].bit == capAccountRequired, !disable && !d.negotiation.offered.has(capabilities[i].bit), disable && name == "cap-notify" && d.negotiation.v302:
			r.send(capMessage(d, "NAK", list))
			return
		case disable:
			caps &^= capabilities[i].bit
		default:
			caps |= capabilities[i].bit
		}
	}
	r.send(capMessage(d, "ACK", list))
	tookPush := d.caps.takesPush()
	if d.caps = caps; !tookPush && d.registration == nil {
		sendTokens(n, d, vapidToken(d))
	}
	watchNetworks(r)
}

// offer changes what d may request. A device without cap-notify keeps what it has enabled.
func offer(_ network.Locked, d *device, offered capSet) {
	added, removed := offered&^d.negotiation.offered, d.negotiation.offered&^offered
	d.negotiation.offered = offered
	if !d.caps.has(capNotify) {
		return
	}
	if removed != 0 {
		d.caps &^= removed
		d.out.send(capMessage(d, "DEL", strings.Join(removed.names(false), " ")))
	}
	if added != 0 {
		d.out.send(capMessage(d, "NEW", strings.Join(added.names(d.negotiation.v302), " ")))
	}
}

func capMessage(d *device, params ...string) ircmsg.Message {
	m := d.numeric("CAP", params...)
	m.ForceTrailing()
	return m
}
