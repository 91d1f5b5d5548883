package bouncer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// A capSet is a set of the capabilities that we offer devices.
type capSet uint64

const (
	capAccountNotify capSet = 1 << iota
	capAccountTag
	capAwayNotify
	capBatch
	capNotify
	capChghost
	capChathistory
	capEventPlayback
	capRedaction
	capReadMarker
	capSearch
	capNetworks
	capNetworksNotify
	capNoNames
	capNoNamesDraft
	capNoNamesSoju
	capPreAway
	capExtendedMonitor
	capMetadata2
	capMetadata3
	capEcho
	capExtendedJoin
	capInviteNotify
	capLabels
	capTags
	capMultiPrefix
	capSASL
	capServerTime
	capSetname
	capStandardReplies
	capUserhost

	allCaps capSet = 1<<iota - 1
)

// These are also requested from the upstream.
const (
	chathistoryCap = "draft/chathistory"
	// Without this, Ergo replays joins and parts as messages from a service.
	eventPlaybackCap = "draft/event-playback"
	redactionCap     = "draft/message-redaction"
)

type capability struct {
	bit         capSet
	name, value string
	// relayed is set if the capability means nothing unless the upstream has it too.
	relayed bool
}

var metadataLimits = fmt.Sprintf("before-connect,max-subs=%d", maxSubscriptions)

var capabilities = []capability{
	{bit: capAccountNotify, name: "account-notify", relayed: true},
	{bit: capAccountTag, name: "account-tag", relayed: true},
	{bit: capAwayNotify, name: "away-notify", relayed: true},
	{bit: capBatch, name: "batch"},
	{bit: capNotify, name: "cap-notify"},
	{bit: capChghost, name: "chghost", relayed: true},
	{bit: capChathistory, name: chathistoryCap},
	{bit: capEventPlayback, name: eventPlaybackCap},
	{bit: capRedaction, name: redactionCap, relayed: true},
	{bit: capReadMarker, name: "draft/read-marker"},
	{bit: capSearch, name: "soju.im/search"},
	{bit: capNetworks, name: "soju.im/bouncer-networks"},
	{bit: capNetworksNotify, name: "soju.im/bouncer-networks-notify"},
	{bit: capNoNames, name: "no-implicit-names"},
	{bit: capNoNamesDraft, name: "draft/no-implicit-names"},
	{bit: capNoNamesSoju, name: "soju.im/no-implicit-names"},
	{bit: capPreAway, name: "draft/pre-away"},
	{bit: capExtendedMonitor, name: "extended-monitor", relayed: true},
	{bit: capMetadata2, name: string(metadata.Draft2), value: metadataLimits},
	{bit: capMetadata3, name: string(metadata.Draft3), value: metadataLimits},
	{bit: capEcho, name: "echo-message"},
	{bit: capExtendedJoin, name: "extended-join", relayed: true},
	{bit: capInviteNotify, name: "invite-notify"},
	{bit: capLabels, name: "labeled-response"},
	{bit: capTags, name: "message-tags"},
	{bit: capMultiPrefix, name: "multi-prefix"},
	{bit: capSASL, name: "sasl", value: "PLAIN"},
	{bit: capServerTime, name: "server-time"},
	{bit: capSetname, name: "setname", relayed: true},
	{bit: capStandardReplies, name: "standard-replies"},
	{bit: capUserhost, name: "userhost-in-names"},
}

func (s capSet) has(caps capSet) bool { return s&caps == caps }

func (s capSet) names(withValues bool) []string {
	var names []string
	for _, c := range capabilities {
		switch {
		case !s.has(c.bit):
		case withValues && c.value != "":
			names = append(names, c.name+"="+c.value)
		default:
			names = append(names, c.name)
		}
	}
	return names
}

func (d *device) handleCap(r *reply, m *ircmsg.Message) {
	switch verb := strings.ToUpper(m.Params[0]); verb {
	case "LS":
		d.negotiating = true
		if version, _ := strconv.Atoi(wire.Param(m, 1)); version >= 302 {
			d.cap302 = true
			d.caps |= capNotify
		}
		listed := d.offered
		if !d.cap302 { // the list must fit in 512 bytes; these aliases can still be requested
			listed &^= capNoNamesDraft | capNoNamesSoju
		}
		names := listed.names(d.cap302)
		if i := slices.Index(names, "sasl=PLAIN"); i >= 0 && d.peer.certificate != "" {
			names[i] += ",EXTERNAL"
		}
		d.listCaps(r, verb, names)
	case "LIST":
		d.listCaps(r, verb, d.caps.names(false))
	case "REQ":
		d.negotiating = true
		d.requestCaps(r, wire.Param(m, 1))
	case "END":
		d.negotiating = false
	default:
		r.numeric(irc.ERR_INVALIDCAPCMD, wire.Word(verb), "Unknown CAP subcommand")
	}
}

func (d *device) listCaps(r *reply, verb string, names []string) {
	// Without version 302 there is no way to continue a list on another line.
	width := wire.MaxBody - 100
	if !d.cap302 {
		width = wire.MaxLine
	}
	last := ""
	for group := range wire.Pack(slices.Values(names), width, 0) {
		if last != "" {
			r.send(d.capMessage(verb, "*", last))
		}
		last = strings.Join(group, " ")
	}
	r.send(d.capMessage(verb, last))
}

func (d *device) requestCaps(r *reply, list string) {
	caps := d.caps
	for name := range strings.FieldsSeq(list) {
		name, disable := strings.CutPrefix(name, "-")
		i := slices.IndexFunc(capabilities, func(c capability) bool { return c.name == name })
		switch {
		case i < 0, !disable && !d.offered.has(capabilities[i].bit), disable && name == "cap-notify" && d.cap302:
			r.send(d.capMessage("NAK", list))
			return
		case disable:
			caps &^= capabilities[i].bit
		default:
			caps |= capabilities[i].bit
		}
	}
	r.send(d.capMessage("ACK", list))
	d.caps = caps
	d.watchNetworks(r)
}

// offer changes what d may request. A device that cannot be told keeps what it has.
func (d *device) offer(offered capSet) {
	added, removed := offered&^d.offered, d.offered&^offered
	d.offered = offered
	if !d.caps.has(capNotify) {
		return
	}
	if removed != 0 {
		d.caps &^= removed
		d.send(d.capMessage("DEL", strings.Join(removed.names(false), " ")))
	}
	if added != 0 {
		d.send(d.capMessage("NEW", strings.Join(added.names(d.cap302), " ")))
	}
}

func (d *device) capMessage(params ...string) ircmsg.Message {
	m := d.numeric("CAP", params...)
	m.ForceTrailing()
	return m
}
