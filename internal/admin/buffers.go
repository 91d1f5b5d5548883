package admin

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"example.com/sluice/storage"
)

func init() { Register(ListBuffers{}) }

// A Window selects the items of a list whose names contain Match, in any case, and of
// those at most Limit, starting at Offset. The zero value selects all.
type Window struct {
	Match         string
	Offset, Limit int
}

// Start returns where w begins in a list of that length. A window with a Limit that is past the end shows the last page.
func (w Window) Start(length int) int {
	if w.Limit > 0 && w.Offset >= length {
		return max(length-1, 0) / w.Limit * w.Limit
	}
	return min(max(w.Offset, 0), length)
}

// windowOf returns what w selects of items, whose slice it reuses, and how many match.
func windowOf[T any](w Window, items []T, name func(T) string) (selected []T, total int) {
	if match := strings.ToLower(w.Match); match != "" {
		items = slices.DeleteFunc(items, func(item T) bool { return !strings.Contains(strings.ToLower(name(item)), match) })
	}
	selected = items[w.Start(len(items)):]
	if w.Limit > 0 {
		selected = selected[:min(w.Limit, len(selected))]
	}
	return selected, len(items)
}

// ListBuffers returns the channels and conversations that have history, the latest first.
type ListBuffers struct {
	Scope
	Window
	// HideIgnored leaves out the conversations in which every message is ignored.
	HideIgnored bool
}

// Buffers is the result of [ListBuffers]. Total also counts those beyond the window's limits.
type Buffers struct {
	Buffers []Buffer `json:"buffers"`
	Total   int      `json:"-"`
}

// A Buffer is a channel or conversation, with the time of its latest line.
type Buffer struct {
	Network string    `json:"network"`
	Name    string    `json:"name"`
	Latest  time.Time `json:"latest"`
}

// Run implements [Command].
func (c ListBuffers) Run(_ context.Context, env Env) (list Buffers, err error) {
	histories, err := Selection{User: c.User, Network: c.Network}.histories(env)
	if err != nil {
		return list, err
	}
	var all []Buffer
	for _, h := range histories {
		var hide func(*storage.Record) bool
		if c.HideIgnored {
			if hide, err = env.Bouncer.Histories.Hidden(h); err != nil {
				return list, err
			}
		}
		for _, b := range h.Buffers(0) {
			if latest, _ := b.Times(); latest != 0 && !isHiddenConversation(b, hide) {
				all = append(all, Buffer{h.Network.Name, b.Name(), latest.Time()})
			}
		}
	}
	slices.SortFunc(all, func(a, b Buffer) int {
		if order := b.Latest.Compare(a.Latest); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.Network, b.Network), cmp.Compare(a.Name, b.Name))
	})
	list.Buffers, list.Total = windowOf(c.Window, all, func(b Buffer) string { return b.Name })
	return list, nil
}

// isHiddenConversation reports whether b is a private conversation in which hide, which may be nil, leaves no message.
func isHiddenConversation(b *storage.Buffer, hide func(*storage.Record) bool) bool {
	if hide == nil || strings.IndexAny(b.Name(), "#&+!"+storage.ServerBuffer) == 0 {
		return false
	}
	shown, err := b.Read(storage.Query{Kinds: storage.Chat, Newest: true, Limit: 1, Hide: hide})
	return err == nil && len(shown) == 0
}
