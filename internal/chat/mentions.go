package chat

import (
	"slices"

	"example.com/sluice/internal/rules"
	"example.com/sluice/wire"
)

// maxMentions bounds the buffer of mentions. Past it the oldest is dropped.
const maxMentions = 1000

// Mentions gathers the channel messages that mention the user, from all networks.
type Mentions struct {
	// Buffer shares its lines with their own buffers. Commands that are typed
	// in it go to the network that was open before.
	Buffer *Buffer
	client *Client
}

// IsMentions reports whether b is the buffer of [Mentions].
func (b *Buffer) IsMentions() bool { return b == b.Network.client.Mentions.Buffer }

func (ms *Mentions) add(l *Line) {
	lines := &ms.Buffer.Lines
	same := func(other *Line) bool {
		return other.Time.Equal(l.Time) && other.Buffer == l.Buffer && other.ID == l.ID && other.Nick == l.Nick && other.Text == l.Text
	}
	if i := slices.IndexFunc(lines.list, same); i >= 0 {
		lines.list[i] = l // its buffer has loaded it again
		return
	}
	lines.list = slices.Insert(lines.list, lines.after(l.Time), l)
	lines.list = slices.Delete(lines.list, 0, max(lines.Len()-maxMentions, 0))
}

// redact erases a mention that a search has found, which its own buffer may not have.
func (ms *Mentions) redact(b *Buffer, id string) {
	if l := ms.Buffer.Lines.Last(func(l *Line) bool { return l.Buffer == b && l.ID == id }); l != nil {
		l.erase()
	}
}

// forget drops the mentions of a network that has been removed.
func (ms *Mentions) forget(n *Network) {
	lines := &ms.Buffer.Lines
	lines.list = slices.DeleteFunc(lines.list, func(l *Line) bool { return l.Buffer.Network == n })
	if ms.Buffer == ms.client.Current {
		ms.client.front.Opened(ms.Buffer) // one of them may be selected
	}
}

// search adds the older mentions that Sluice has, once for each network.
func (ms *Mentions) search() {
	for _, n := range ms.client.networks {
		if !n.viaSluice || n.unbound() || !n.ready || n.searchedMentions {
			continue
		}
		n.searchedMentions = true
		found := func(results []Result, _ error) {
			for _, r := range results {
				if b := n.buffers.find(r.Buffer); r.Line.Mention && b != nil && b.IsChannel && b.Lines.ByID(r.Line.ID) == nil {
					r.Line.Buffer = b
					ms.add(r.Line)
				}
			}
		}
		// Without a search, there are still the mentions among the lines that are loaded.
		_ = Search(n.Server, n.Nick, found)
		if n.Rules.inSluice() {
			search(n, rules.Tag+"=highlight", found) // it reaches back only some days
		}
	}
}

// Result returns a line of the buffer of mentions as a result that can be opened.
func (ms *Mentions) Result(l *Line) Result {
	at := wire.Reference{ID: l.ID}
	if l.ID == "" {
		at.Time = l.Time
	}
	return Result{l.Buffer.Name, l, l.Buffer.Network, at}
}
