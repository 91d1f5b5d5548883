package bouncer

import (
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/wire"
	"example.com/sluice/metadata"
	"example.com/sluice/storage"
)

// commandCaps gives the capabilities without which a device is not sent a command.
var commandCaps = map[string]capSet{
	"ACCOUNT": capAccountNotify,
	"AWAY":    capAwayNotify,
	"CHGHOST": capChghost,
	"REDACT":  capRedaction,
	"SETNAME": capSetname,
	"TAGMSG":  capTags,
}

// render appends a message as d has asked to have it, which may be not at all.
// Live and replayed messages both come this way, so they look the same.
func (d *device) render(b []byte, r *storage.Record) []byte {
	if d.network.isBlocked(r) {
		return b
	}
	line := r.Line
	if r.Kind != storage.Chat {
		if line = d.adapt(line); line == "" {
			return b
		}
	}
	mark := byte('@')
	addTag := func(name, value string) {
		b, mark = append(append(append(b, mark), name...), value...), ';'
	}
	if d.caps.has(capServerTime) {
		addTag("time=", "")
		b = r.Time.Time().AppendFormat(b, wire.TimeFormat)
	}
	if d.caps.has(capTags) && r.ID != "" {
		addTag("msgid=", ircmsg.EscapeTagValue(r.ID))
	}
	for tag := range strings.SplitSeq(r.Tags, ";") {
		needs := capTags
		if strings.HasPrefix(tag, "account=") {
			needs = capAccountTag
		}
		if tag != "" && d.caps.has(needs) {
			addTag(tag, "")
		}
	}
	if mark != '@' {
		b = append(b, ' ')
	}
	return append(append(b, line...), "\r\n"...)
}

// adapt returns what d takes of a line without tags, or "" if it takes none.
func (d *device) adapt(line string) string {
	head, command, params := wire.SplitCommand(line)
	first, _, _ := strings.Cut(strings.TrimPrefix(params, " "), " ")
	switch {
	case command == "JOIN" && !d.caps.has(capExtendedJoin):
		return line[:len(head)+len(command)+min(len(params), 1+len(first))]
	case command == "JOIN" && len(params) <= 1+len(first):
		return line + " * :" // from a server or a log without extended-join
	case command == "INVITE" && !d.caps.has(capInviteNotify) && !d.network.core.State().IsSelf(first),
		command == irc.RPL_WHOISKEYVALUE && d.dialect() == metadata.None,
		!d.caps.has(commandCaps[command]):
		return ""
	case command == irc.RPL_NAMREPLY:
		m, _ := ircmsg.ParseLine(line)
		m.Params = d.adaptNames(m.Params)
		return lineOf(m)
	default:
		return line
	}
}

// adaptNames cuts down the upstream's 353 about a channel that we are not in.
func (d *device) adaptNames(params []string) []string {
	if len(params) < 3 {
		return params
	}
	entries := strings.Fields(params[len(params)-1])
	for i, entry := range entries {
		prefixes, mask := d.network.core.State().ISupport().SplitPrefixes(entry)
		entries[i] = d.namesEntry(prefixes, mask)
	}
	return append(slices.Clone(params[:len(params)-1]), strings.Join(entries, " "))
}

func (d *device) namesEntry(prefixes, mask string) string {
	return wire.NamesEntry(prefixes, mask, d.caps.has(capMultiPrefix), d.caps.has(capUserhost))
}
