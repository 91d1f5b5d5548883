package device

import (
	"fmt"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/network/backfill"
	"example.com/sluice/internal/rules"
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
	capAttention
	capWebPush
	capWebPushDraft
	// capAccountRequired is only listed, and cannot be requested.
	capAccountRequired

	allCaps capSet = 1<<iota - 1
)

// A capability is one that devices may request.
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
	{bit: capChathistory, name: backfill.Cap},
	{bit: capEventPlayback, name: network.EventPlaybackCap},
	{bit: capRedaction, name: network.RedactionCap, relayed: true},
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
	{bit: capAttention, name: rules.Tag},
	{bit: capWebPush, name: "soju.im/webpush"},
	{bit: capWebPushDraft, name: "draft/webpush"},
	{bit: capAccountRequired, name: "soju.im/account-required"},
}

// WatchedCaps returns the upstream's capabilities on which what devices are offered depends.
func WatchedCaps() []string {
	names := []string{"message-tags"}
	for _, c := range capabilities {
		if c.relayed {
			names = append(names, c.name)
		}
	}
	return names
}

// offeredOn returns the capabilities that a device may request on a network.
func offeredOn(upstream network.Features) capSet {
	offered := allCaps
	for _, c := range capabilities {
		if c.relayed && upstream.Lacks(c.name) {
			offered &^= c.bit
		}
	}
	return offered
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

func (s capSet) takesNames() bool { return s&(capNoNames|capNoNamesDraft|capNoNamesSoju) == 0 }

// dialect returns the metadata dialect that a device speaks, whatever the upstream does.
func (s capSet) dialect() metadata.Dialect {
	switch {
	case s.has(capMetadata3):
		return metadata.Draft3
	case s.has(capMetadata2):
		return metadata.Draft2
	default:
		return metadata.None
	}
}

func (s capSet) namesEntry(prefixes, mask string) string {
	return wire.NamesEntry(prefixes, mask, s.has(capMultiPrefix), s.has(capUserhost))
}
