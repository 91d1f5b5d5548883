package device

import (
	"bytes"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/rules"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// sendOld is sendRecord for a record that is not news.
func (r *reply) sendOld(n network.Locked, record *storage.Record) {
	out := &r.device.out
	out.scratch = r.device.renderer().renderOld(n, out.scratch[:0], record, n.Preferences.Decide(n, record))
	for line := range bytes.Lines(out.scratch) {
		r.sendLine(line)
	}
}

// renderOld is render for a record that is not news. A device without server-time
// gets the time in the text, which may take a second line.
func (rn renderer) renderOld(n network.Locked, b []byte, r *storage.Record, d rules.Decision) []byte {
	if rn.caps.has(capServerTime) || r.Kind != storage.Chat {
		return rn.renderDecided(n, b, r, d)
	}
	part := *r
	for _, part.Line = range stamped(r.Line, timeLabel(r.Time.Time(), n.Core.Now())) {
		b = rn.renderDecided(n, b, &part, d)
		part.ID = "" // or a client would drop the rest as a repeat
	}
	return b
}

// timeLabel returns what goes before an old message's text, in the bouncer's time zone.
func timeLabel(at, now time.Time) string {
	if at = at.Local(); at.Format(time.DateOnly) != now.Local().Format(time.DateOnly) {
		return at.Format("[2006-01-02 15:04] ")
	}
	return at.Format("[15:04] ")
}

// stamped returns a message with label before its text. That takes two lines if the label makes it too long for one.
func stamped(line, label string) []string {
	m, err := ircmsg.ParseLine(line)
	if err != nil || len(m.Params) == 0 {
		return []string{line}
	}
	text, isAction := wire.ParseAction(wire.Last(&m))
	if _, isCTCP := wire.ParseCTCP(text); isCTCP && !isAction {
		return []string{line} // it is for the client to parse
	}
	saying := func(text string) string {
		if text = label + text; isAction {
			text = wire.Action(text)
		}
		m.Params[len(m.Params)-1] = text
		return network.LineOf(m)
	}
	const room = wire.MaxBody - len("\r\n")
	whole := saying(text)
	cut := len(text) - (len(whole) - room)
	if len(whole) <= room || len(line) > room || cut < utf8.UTFMax {
		return []string{whole}
	}
	for least := cut - utf8.UTFMax + 1; cut > least && !utf8.RuneStart(text[cut]); {
		cut--
	}
	return []string{saying(text[:cut]), saying(text[cut:])}
}

// underNick returns a message of a buffer as if we had always had nick. A client knows our
// messages by its present nick, and would open a conversation with a former one.
func underNick(state *ircstate.State, nick, buffer string, r storage.Record) *storage.Record {
	head, command, params := wire.SplitCommand(r.Line)
	target, rest, _ := strings.Cut(strings.TrimPrefix(params, " "), " ")
	if command == "WALLOPS" || target == "" || rest == "" && strings.HasPrefix(target, ":") {
		return &r
	}
	_, bare := state.ISupport().SplitStatus(target)
	private := !state.ISupport().IsChannel(bare) && !strings.ContainsAny(target, "*$")
	sender := r.Nick()
	fromPeer := state.Equal(sender, buffer)
	if private && target != nick && (fromPeer || buffer == storage.ServerBuffer && !r.Sent) {
		r.Line = head + command + " " + nick + params[len(" ")+len(target):]
	}
	if sender != "" && sender != nick && sender != network.ServerName && (r.Sent || private && !fromPeer && state.Equal(target, buffer)) {
		r.Line = ":" + nick + r.Line[len(":")+len(sender):]
	}
	return &r
}
