package bouncer

import (
	"slices"
	"strconv"
	"strings"

	"gopkg.in/irc.v4"

	"example.com/sluice/wire"
)

// ownTokens are the ISUPPORT tokens that describe the bouncer itself, with or without a network.
var ownTokens = []string{"CHATHISTORY=" + strconv.Itoa(maxPage), "MSGREFTYPES=msgid,timestamp", "SLUICE=1", "soju.im/SAFERATE"}

// withheldTokens describe an upstream's commands that a device cannot use
// through us. So does every token with a vendor's prefix.
var withheldTokens = []string{
	"BOUNCER_NETID", "CHATHISTORY", "METADATA", "MONITOR", "MSGREFTYPES", "NAMESX", "SAFERATE", "SLUICE",
	"UHNAMES", "VAPID", "WATCH", "WATCHOPTS",
}

func tokenName(token string) string {
	name, _, _ := strings.Cut(token, "=")
	return name
}

// updateFeatures passes on what has changed in the upstream's capabilities and ISUPPORT.
func (n *network) updateFeatures() {
	n.offered = allCaps
	for _, c := range capabilities {
		if c.relayed && !n.core.HasCap(c.name) {
			n.offered &^= c.bit
		}
	}
	tokens := n.deviceTokens()
	var changes []string
	for _, old := range n.tokens {
		if !slices.ContainsFunc(tokens, func(token string) bool { return tokenName(token) == tokenName(old) }) {
			changes = append(changes, "-"+tokenName(old))
		}
	}
	for _, token := range tokens {
		if !slices.Contains(n.tokens, token) {
			changes = append(changes, token)
		}
	}
	n.tokens = tokens
	for _, d := range n.devices {
		d.offer(n.offered)
		d.sendTokens(changes)
	}
}

func (n *network) deviceTokens() []string {
	hasTags := n.core.HasCap("message-tags")
	tokens := slices.DeleteFunc(n.core.State().ISupport().Tokens(), func(token string) bool {
		name := tokenName(token)
		return strings.Contains(name, "/") || slices.Contains(withheldTokens, name) || name == "CLIENTTAGDENY" && !hasTags
	})
	if !hasTags {
		tokens = append(tokens, "CLIENTTAGDENY=*")
	}
	return append(tokens, n.ownTokens()...)
}

func (n *network) ownTokens() []string {
	return append(slices.Clone(ownTokens), "MONITOR="+strconv.Itoa(maxMonitored), "BOUNCER_NETID="+netID(n.id))
}

func (d *device) sendTokens(tokens []string) {
	// A line has at most 15 parameters, of which the nick and the text are two.
	for group := range wire.Pack(slices.Values(tokens), wire.ListWidth, 13) {
		d.send(d.numeric(irc.RPL_ISUPPORT, append(slices.Clone(group), "are supported by this server")...))
	}
}
