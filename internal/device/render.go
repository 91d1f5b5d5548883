package device

import (
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/rules"
	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// rplText is the numeric for free text, which clients show and do not act on.
const rplText = "304"

// commandCaps gives the capabilities without which a device is not sent a command.
var commandCaps = map[string]capSet{
	"ACCOUNT": capAccountNotify,
	"AWAY":    capAwayNotify,
	"CHGHOST": capChghost,
	"REDACT":  capRedaction,
	"SETNAME": capSetname,
	"TAGMSG":  capTags,
}

// A renderer turns records into the lines that a device's capabilities call for.
type renderer struct {
	caps capSet
	nick string
}

func (d *device) renderer() renderer { return renderer{d.caps, d.nick} }

// render appends a record's line to b, or nothing if the device does not take it.
// Live and replayed messages both come this way, so they look the same.
func (rn renderer) render(n network.Locked, b []byte, r *storage.Record) []byte {
	return rn.renderDecided(n, b, r, n.Preferences.Decide(n, r))
}

// renderDecided is render for a record of which the decision is known.
func (rn renderer) renderDecided(n network.Locked, b []byte, r *storage.Record, d rules.Decision) []byte {
	if d.Ignored {
		return b
	}
	line := r.Line
	if r.Kind != storage.Chat {
		line = rn.adapt(n, line)
		if line == "" {
			return b
		}
	} else if !rn.caps.has(capReadMarker) && !rn.caps.has(capChathistory) && network.IsOutageMark(r) {
		line = rn.outageText(r)
	}
	mark := byte('@')
	addTag := func(name, value string) {
		b, mark = append(append(append(b, mark), name...), value...), ';'
	}
	if rn.caps.has(capServerTime) {
		addTag("time=", "")
		b = appendTime(b, r.Time)
	}
	if rn.caps.has(capTags) && r.ID != "" {
		addTag("msgid=", ircmsg.EscapeTagValue(r.ID))
	}
	if value := d.TagValue(); value != "" && rn.caps.has(capAttention) {
		addTag(rules.Tag+"=", value)
	}
	for tag := range strings.SplitSeq(r.Tags, ";") {
		needs := capTags
		if strings.HasPrefix(tag, "account=") {
			needs = capAccountTag
		}
		if tag != "" && rn.caps.has(needs) {
			addTag(tag, "")
		}
	}
	if mark != '@' {
		b = append(b, ' ')
	}
	return append(append(b, line...), "\r\n"...)
}

// appendTime appends t in [wire.TimeFormat]. Package time writes RFC 3339 several times as fast as any other layout.
func appendTime(b []byte, t storage.Millis) []byte {
	at := t.Time()
	b, ms := at.AppendFormat(b, time.RFC3339), at.Nanosecond()/int(time.Millisecond)
	return append(b[:len(b)-len("Z")], '.', '0'+byte(ms/100), '0'+byte(ms/10%10), '0'+byte(ms%10), 'Z')
}

// outageText returns the mark of an outage as a line for the server's window. With no read marker
// to move past it, a NOTICE would make every channel unread in a client such as WeeChat.
func (rn renderer) outageText(r *storage.Record) string {
	m, _ := ircmsg.ParseLine(r.Line)
	text := strings.Replace(wire.Last(&m), " above", " in "+wire.Param(&m, 0), 1)
	return network.LineOf(wire.From(network.ServerName, rplText, rn.nick, text))
}

// adapt returns what the device takes of a line without tags, or "" if it takes none.
func (rn renderer) adapt(n network.Locked, line string) string {
	head, command, params := wire.SplitCommand(line)
	first, _, _ := strings.Cut(strings.TrimPrefix(params, " "), " ")
	switch {
	case command == "JOIN" && !rn.caps.has(capExtendedJoin):
		return line[:len(head)+len(command)+min(len(params), 1+len(first))]
	case command == "JOIN" && len(params) <= 1+len(first):
		return line + " * :" // from a server or a log without extended-join
	case command == "INVITE" && !rn.caps.has(capInviteNotify) && !n.Core.State().IsSelf(first),
		command == "AWAY" && strings.HasPrefix(head, ":"+rn.nick+"!"), // our own away state is told by 305 and 306
		command == irc.RPL_WHOISKEYVALUE && rn.caps.dialect() == metadata.None,
		!rn.caps.has(commandCaps[command]):
		return ""
	case (command == irc.RPL_WHOREPLY || command == irc.RPL_WHOISCHANNELS) && !rn.caps.has(capMultiPrefix):
		m, _ := ircmsg.ParseLine(line)
		keepHighestPrefix(n, &m)
		return network.LineOf(m)
	case command == irc.RPL_NAMREPLY:
		m, _ := ircmsg.ParseLine(line)
		m.Params = rn.adaptNames(n, m.Params)
		return network.LineOf(m)
	default:
		return line
	}
}

// adaptNames removes the prefixes and hosts that the device has not asked for from the upstream's 353.
func (rn renderer) adaptNames(n network.Locked, params []string) []string {
	if len(params) < 3 {
		return params
	}
	entries := strings.Fields(params[len(params)-1])
	for i, entry := range entries {
		prefixes, mask := n.Core.State().ISupport().SplitPrefixes(entry)
		entries[i] = rn.caps.namesEntry(prefixes, mask)
	}
	return append(slices.Clone(params[:len(params)-1]), strings.Join(entries, " "))
}

// keepHighestPrefix leaves one membership prefix for each entry of the upstream's 352 or 319.
func keepHighestPrefix(n network.Locked, m *ircmsg.Message) {
	support := n.Core.State().ISupport()
	switch {
	case m.Command == irc.RPL_WHOREPLY && len(m.Params) > 6:
		m.Params[6] = highestFlag(support, m.Params[6])
	case m.Command == irc.RPL_WHOISCHANNELS && len(m.Params) > 2:
		entries := strings.Fields(m.Params[2])
		for i, entry := range entries {
			// An entry stays whole if its channel begins with & or +, which may also be prefixes.
			if prefixes, channel := support.SplitPrefixes(entry); len(prefixes) > 1 && support.IsChannel(channel) {
				entries[i] = prefixes[:1] + channel
			}
		}
		m.Params[2] = strings.Join(entries, " ")
	}
}

// highestFlag leaves one membership prefix among the flags of a WHO row.
func highestFlag(support *ircstate.ISupport, flags string) string {
	for i := range flags {
		if prefixes, rest := support.SplitPrefixes(flags[i:]); prefixes != "" {
			return flags[:i+1] + rest
		}
	}
	return flags
}
