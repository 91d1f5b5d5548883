package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/ergochat/irc-go/ircfmt"
	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/textio"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// History returns a function that prints a page of search or export results to out, as text or JSON Lines.
func History(out io.Writer, asJSON bool) func(admin.Page) error {
	w := bufio.NewWriterSize(out, 64<<10)
	return func(page admin.Page) error {
		for i := range page {
			if err := printEntry(w, &page[i], asJSON, nil); err != nil {
				return err
			}
		}
		return w.Flush()
	}
}

// Watched prints one line of "watch".
func Watched(out io.Writer, e *admin.Event, asJSON bool) error {
	w := bufio.NewWriterSize(out, 512)
	return cmp.Or(printEntry(w, &e.Entry, asJSON, &jsonArrival{e.Own, e.Mention, e.Backfilled}), w.Flush())
}

// jsonArrival is what "watch" adds to a jsonEntry.
type jsonArrival struct {
	Own        bool `json:"own"`
	Mention    bool `json:"mention"`
	Backfilled bool `json:"backfilled"`
}

// jsonEntry is one line of JSON Lines, as docs/json.md describes it.
type jsonEntry struct {
	Time    string            `json:"time"`
	Network string            `json:"network"`
	Buffer  string            `json:"buffer"`
	ID      string            `json:"id"`
	Source  string            `json:"source"`
	Nick    string            `json:"nick"`
	Command string            `json:"command"`
	Params  []string          `json:"params"`
	Text    string            `json:"text,omitempty"`
	Tags    map[string]string `json:"tags,omitempty"`
	// Raw holds the line if it is not UTF-8, which a JSON string cannot represent.
	Raw []byte `json:"raw,omitempty"`
	*jsonArrival
}

func printEntry(w *bufio.Writer, e *admin.Entry, asJSON bool, arrival *jsonArrival) error {
	line := e.Line
	if e.Tags != "" && (asJSON || e.Kind == storage.Reaction) {
		line = "@" + e.Tags + " " + line
	}
	m, _ := ircmsg.ParseLine(line) // it was parsed before it was stored
	if !asJSON {
		text := e.Time.Time().AppendFormat(w.AvailableBuffer(), wire.TimeFormat)
		for _, field := range [...]string{e.Network, textio.Escape(e.Buffer), textio.Escape(describe(&m))} {
			text = append(append(text, ' '), field...)
		}
		_, err := w.Write(append(text, '\n'))
		return err
	}
	out := jsonEntry{
		Time: e.Time.Time().Format(wire.TimeFormat), Network: e.Network, Buffer: e.Buffer, ID: e.ID,
		Source: m.Source, Nick: m.Nick(), Command: m.Command, Params: m.Params, Tags: m.AllTags(), jsonArrival: arrival,
	}
	if out.Params == nil {
		out.Params = []string{}
	}
	if e.Kind == storage.Chat {
		out.Text = wire.Last(&m)
	}
	if !utf8.ValidString(e.Line) {
		out.Raw = []byte(e.Line)
	}
	return textio.EncodeJSON(w, out)
}

// describe returns a message as a line of a chat log, without formatting codes.
func describe(m *ircmsg.Message) string {
	nick, text := m.Nick(), stripFormatting(wire.Param(m, 1))
	switch action, isAction := wire.ParseAction(text); {
	case m.Command == "PRIVMSG" && isAction:
		return "* " + nick + " " + action
	case m.Command == "PRIVMSG":
		return "<" + nick + "> " + text
	case m.Command == "NOTICE":
		return "-" + nick + "- " + text
	case m.Command == "WALLOPS":
		return "!" + nick + "! " + stripFormatting(wire.Last(m))
	}
	return "*** " + nick + " " + Event(m)
}

// Event says what the sender of a message other than chat did, as in "joined".
func Event(m *ircmsg.Message) string {
	what, text := "sent a "+m.Command, stripFormatting(wire.Param(m, 1))
	reason := func(i int) string {
		if wire.Param(m, i) == "" {
			return ""
		}
		return " (" + stripFormatting(m.Params[i]) + ")"
	}
	switch m.Command {
	case "JOIN":
		what = "joined"
	case "PART":
		what = "left" + reason(1)
	case "QUIT":
		what = "quit" + reason(0)
	case "NICK":
		what = "is now " + wire.Param(m, 0)
	case "KICK":
		what = "kicked " + text + reason(2)
	case "MODE":
		what = "set " + strings.Join(m.Params[min(1, len(m.Params)):], " ")
	case "TOPIC":
		what = "set the topic: " + text
	case "REDACT":
		what = "deleted a message" + reason(2)
	case "TAGMSG":
		if reaction := cmp.Or(wire.Tag(m, "+draft/react"), wire.Tag(m, "+react")); reaction != "" {
			what = "reacted with " + reaction
		}
	}
	return what
}

// stripFormatting skips the allocations of ircfmt.Strip for the usual text, which has no control characters.
func stripFormatting(text string) string {
	for i := range len(text) {
		if text[i] < ' ' {
			return ircfmt.Strip(text)
		}
	}
	return text
}

// Compacted confirms "compact".
func Compacted(size admin.Compacted) string {
	const mib = 1 << 20
	return fmt.Sprintf("Compacted the database from %.1f MiB to %.1f MiB.", float64(size.Before)/mib, float64(size.After)/mib)
}
