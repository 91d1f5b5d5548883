package metadata

import (
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/wire"
)

// A Dialect is one version of the metadata protocol, named by its capability.
type Dialect string

// The dialects.
const (
	None   Dialect = ""
	Legacy Dialect = "draft/metadata" // UnrealIRCd's third-party module
	Draft2 Dialect = "draft/metadata-2"
	Draft3 Dialect = "draft/metadata-3"
)

// Best returns the newest dialect whose capability has reports, or [None].
func Best(has func(capability string) bool) Dialect {
	for _, d := range [...]Dialect{Draft3, Draft2, Legacy} {
		if has(string(d)) {
			return d
		}
	}
	return None
}

// ParseUpdate reads a message that gives or deletes a key. Servers mix the
// forms of the drafts, so every form is accepted in every dialect.
func (d Dialect) ParseUpdate(m *ircmsg.Message) (target string, u Update, ok bool) {
	params := m.Params
	switch m.Command {
	case "METADATA":
	case irc.RPL_KEYVALUE, irc.RPL_WHOISKEYVALUE:
		params = params[min(1, len(params)):]
	case wire.RplKeyNotSet:
		if len(params) < 3 {
			return "", u, false
		}
		params = []string{params[1], params[2], "*"}
	default:
		return "", u, false
	}
	if len(params) < 3 || len(params[1]) > maxKeyBytes || len(params[2]) > maxKeyBytes {
		return "", u, false
	}
	// The legacy module compares keys without regard to case.
	u.Key, u.Visibility = strings.ToLower(params[1]), params[2]
	if len(params) > 3 {
		u.Value = params[3]
	}
	u.Deleted = len(params) == 3 || d == Legacy && u.Value == ""
	return params[0], u, wire.IsWord(u.Key) && wire.IsWord(u.Visibility)
}

// Reply returns u as an answer to the client with that nick.
func (u Update) Reply(client, target string) ircmsg.Message {
	if u.Deleted {
		return wire.New(wire.RplKeyNotSet, client, target, u.Key, "key not set")
	}
	return withValue(irc.RPL_KEYVALUE, client, target, u.Key, u.Visibility, u.Value)
}

// Notification returns u as a server of this dialect pushes it to a subscriber.
func (d Dialect) Notification(target string, u Update) ircmsg.Message {
	switch {
	case d == Draft3:
		return u.Reply("*", target)
	case u.Deleted:
		return wire.New("METADATA", target, u.Key, u.Visibility)
	default:
		return withValue("METADATA", target, u.Key, u.Visibility, u.Value)
	}
}

func withValue(command string, params ...string) ircmsg.Message {
	m := wire.New(command, params...)
	m.ForceTrailing()
	return m
}
