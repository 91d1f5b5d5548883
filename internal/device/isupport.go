package device

import (
	"slices"
	"strconv"
	"strings"

	"gopkg.in/irc.v4"

	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// ownTokens are the ISUPPORT tokens that describe the bouncer itself, with or without a network.
var ownTokens = []string{"CHATHISTORY=" + strconv.Itoa(maxPage), "MSGREFTYPES=msgid,timestamp", "SLUICE=1", "soju.im/SAFERATE"}

// withheldTokens describe an upstream's commands that a device cannot use
// through us. So does every token with a vendor's prefix.
var withheldTokens = []string{
	"BOUNCER_NETID", "CHATHISTORY", "FILEHOST", "METADATA", "MONITOR", "MSGREFTYPES", "NAMESX", "SAFERATE", "SLUICE",
	"UHNAMES", "VAPID", "WATCH", "WATCHOPTS",
}

func tokenName(token string) string {
	name, _, _ := strings.Cut(token, "=")
	return name
}

// tokensOf returns the ISUPPORT tokens that devices are given on a network.
func tokensOf(id storage.NetworkID, upstream network.Features) []string {
	noTags := upstream.Lacks("message-tags")
	tokens := slices.DeleteFunc(slices.Clone(upstream.ISupport), func(token string) bool {
		name := tokenName(token)
		return strings.Contains(name, "/") || slices.Contains(withheldTokens, name) || name == "CLIENTTAGDENY" && noTags
	})
	if noTags {
		tokens = append(tokens, "CLIENTTAGDENY=*")
	}
	return append(append(tokens, ownTokens...), "MONITOR="+strconv.Itoa(maxMonitored), "BOUNCER_NETID="+netID(id))
}

// withFilehost adds our own token for uploads. An upstream's is withheld, because clients would send their password to it.
func (s *Server) withFilehost(tokens []string) []string {
	if s.Filehost == "" {
		return tokens
	}
	return append(slices.Clip(tokens), "soju.im/FILEHOST="+s.Filehost)
}

// tokenChanges returns the tokens that take a client from old to now.
func tokenChanges(old, now []string) (changes []string) {
	for _, was := range old {
		if !slices.ContainsFunc(now, func(token string) bool { return tokenName(token) == tokenName(was) }) {
			changes = append(changes, "-"+tokenName(was))
		}
	}
	for _, token := range now {
		if !slices.Contains(old, token) {
			changes = append(changes, token)
		}
	}
	return changes
}

func sendTokens(_ network.Locked, d *device, tokens []string) {
	// A line has at most 15 parameters, of which the nick and the text are two.
	for group := range wire.Pack(slices.Values(tokens), wire.ListWidth, 13) {
		d.out.send(d.numeric(irc.RPL_ISUPPORT, append(slices.Clone(group), "are supported by this server")...))
	}
}
