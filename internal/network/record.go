package network

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network/backfill"
	"example.com/sluice/internal/rules"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// recordOf returns m in the form in which it is both stored and relayed.
func recordOf(m *engine.Message) storage.Record {
	r := storage.Record{Time: storage.At(m.Time), Kind: storage.KindOf(m.Command), Line: LineOf(m.Message)}
	if m.Command == "WALLOPS" {
		r.Kind = storage.Chat // of the server's buffer
	}
	var tags []string
	for name, value := range m.AllTags() {
		switch name {
		case "msgid":
			r.ID = strings.Clone(value)
		case "time", "label", "batch", backfill.ContextTag, rules.Tag:
			// The time has a field of its own, and the others mean something only on the upstream connection.
		default:
			if value != "" {
				name += "=" + ircmsg.EscapeTagValue(value)
			}
			tags = append(tags, name)
		}
	}
	// A server's tags must precede those of clients, whose + sorts first.
	slices.Sort(tags)
	if i := slices.IndexFunc(tags, func(tag string) bool { return !strings.HasPrefix(tag, "+") }); i > 0 {
		tags = slices.Concat(tags[i:], tags[:i])
	}
	r.Tags = strings.Join(tags, ";")
	return r
}

// LineOf returns m without its tags or an ending.
func LineOf(m ircmsg.Message) string {
	line, err := wire.Encode(wire.From(m.Source, m.Command, m.Params...))
	if err != nil {
		return ""
	}
	return string(line[:len(line)-len("\r\n")])
}

// buffersOf returns the buffers in whose history a live message belongs.
func buffersOf(n Locked, m *engine.Message, r *storage.Record) []string {
	state := n.Core.State()
	switch {
	case r.Kind == 0, r.Kind == storage.Reaction && isTyping(&m.Message):
		return nil
	case r.Kind&(storage.Chat|storage.Reaction) != 0:
		return []string{cmp.Or(m.Buffer, storage.ServerBuffer)}
	case r.Kind == storage.Redaction:
		target := wire.Param(&m.Message, 0)
		if state.IsSelf(target) {
			target = m.Nick()
		}
		return []string{wire.Word(target)}
	case (m.Command == "NICK" || m.Command == "QUIT") && !m.Own && n.Network.History.Buffer(m.Nick()) != nil:
		return append(slices.Clone(m.Channels), m.Nick())
	default:
		return m.Channels
	}
}

// isTyping reports whether a TAGMSG says no more than that someone is typing.
func isTyping(m *ircmsg.Message) bool {
	for name := range m.ClientOnlyTags() {
		if name != "+typing" && name != "+draft/typing" && !strings.HasSuffix(name, "channel-context") {
			return false
		}
	}
	return true
}

// partsOf yields a message, or the lines of a multiline one. Only the first
// keeps the tags of the whole; the others get ids that derive from its id.
func partsOf(whole *engine.Message) iter.Seq[*engine.Message] {
	return func(yield func(*engine.Message) bool) {
		if whole.Parts == nil {
			yield(whole)
			return
		}
		tags, count := whole.AllTags(), 0
		for _, part := range whole.Parts {
			if part.Text == "" {
				continue
			}
			m := *whole
			m.Message, m.Parts = ircmsg.MakeMessage(tags, whole.Source, whole.Command, whole.Params[0], part.Text), nil
			if !yield(&m) {
				return
			}
			maps.DeleteFunc(tags, func(name, _ string) bool { return name != "account" })
			count++
			if id := wire.Tag(&whole.Message, "msgid"); id != "" {
				tags["msgid"] = partID(id, count)
			}
		}
	}
}

// partID is the id of a line of a multiline message, after the first.
func partID(id string, part int) string { return id + "." + strconv.Itoa(part) }

// WholeID undoes partID. A server's own id may have the same form.
func WholeID(id string) string {
	if whole, ok := strings.CutSuffix(strings.TrimRight(id, "0123456789"), "."); ok {
		return whole
	}
	return id
}

// BuffersToSearch returns the named buffer, or else all, the most recent first, which lets a search stop soonest.
func BuffersToSearch(history *storage.Log, name string) []*storage.Buffer {
	if name != "" {
		if b := history.Buffer(name); b != nil {
			return []*storage.Buffer{b}
		}
		return nil
	}
	buffers := history.Buffers(0)
	lastMessage := make(map[*storage.Buffer]storage.Millis, len(buffers))
	for _, b := range buffers {
		_, lastMessage[b] = b.Times()
	}
	slices.SortFunc(buffers, func(a, b *storage.Buffer) int { return cmp.Compare(lastMessage[b], lastMessage[a]) })
	return buffers
}
