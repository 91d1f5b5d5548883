package bouncer

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/secrets"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// recentIDs is how many of the latest messages are known by id without asking the store.
const recentIDs = 512

// recording is what a network needs to put messages into its history.
type recording struct {
	masker secrets.Masker
	ages   ages
	// unmasked holds the latest changes of channel keys as they came.
	unmasked map[storage.Seq]string
	// recent and older are two generations of the latest messages.
	recent, older map[uint64]struct{}
}

var hashSeed = maphash.MakeSeed()

// recordOf returns m in the form in which it is both stored and relayed.
func recordOf(m *engine.Message) storage.Record {
	r := storage.Record{Time: storage.At(m.Time), Kind: storage.KindOf(m.Command), Line: lineOf(m.Message)}
	var tags []string
	for name, value := range m.AllTags() {
		switch name {
		case "msgid":
			r.ID = strings.Clone(value)
		case "time", "label", "batch", contextTag:
			// These are kept apart, or belong to the upstream connection.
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

// lineOf returns m without its tags or an ending.
func lineOf(m ircmsg.Message) string {
	line, err := wire.Encode(wire.From(m.Source, m.Command, m.Params...))
	if err != nil {
		return ""
	}
	return string(line[:len(line)-len("\r\n")])
}

// buffersOf returns the buffers in whose history a live message belongs.
func (n *network) buffersOf(m *engine.Message, r *storage.Record) []string {
	state := n.core.State()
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
	case (m.Command == "NICK" || m.Command == "QUIT") && !m.Own && n.history.Buffer(m.Nick()) != nil:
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

// record puts a live message into history, if it belongs there, and gives r its
// Seq and id. It reports false for a second copy of a recent message.
func (n *network) record(m *engine.Message, r *storage.Record) bool {
	buffers := n.buffersOf(m, r)
	if len(buffers) == 0 {
		r.Detached = m.Buffer != "" && n.prefers(m.Buffer, storage.Detached)
		return true
	}
	if n.repeats(buffers[0], r) {
		return false
	}
	r.Detached = n.allDetached(buffers) && (!m.Own || m.Command != "NICK")
	stored := n.masked(m, *r)
	n.history.Append(&stored, buffers...)
	r.Seq, r.ID = stored.Seq, stored.ID
	switch {
	case r.Kind == storage.Chat && m.Own:
		r.Line = stored.Line // devices keep logs too
	case m.Command == "JOIN" && m.Own:
		n.noteJoin(buffers[0], r.Time)
	case r.Kind == storage.Redaction:
		n.followRedaction(buffers[0], *r)
	case r.Kind == storage.ChannelChange && stored.Line != r.Line:
		n.keepUnmasked(r)
	}
	return true
}

// masked returns r as history may keep it.
func (n *network) masked(m *engine.Message, r storage.Record) storage.Record {
	if params := n.masker.Params(&m.Message, false, n.core.State()); params != nil {
		r.Line = lineOf(wire.From(m.Source, m.Command, params...))
	}
	return r
}

// repeats reports whether a message with the id of r came lately, and notes that this one has.
func (n *network) repeats(buffer string, r *storage.Record) bool {
	if r.ID == "" || r.Kind&storage.Messages == 0 {
		return false
	}
	key := maphash.Comparable(hashSeed, [2]string{n.core.State().Fold(buffer), r.ID})
	_, recent := n.recent[key]
	_, older := n.older[key]
	if len(n.recent) == recentIDs || n.recent == nil {
		n.older, n.recent = n.recent, n.older
		clear(n.recent)
		if n.recent == nil {
			n.recent = map[uint64]struct{}{}
		}
	}
	n.recent[key] = struct{}{}
	return recent || older
}
