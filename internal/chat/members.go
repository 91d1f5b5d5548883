package chat

import (
	"cmp"
	"slices"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/ircstate"
)

const (
	// maxTouched is how many changed members are updated one by one. Past it, the whole list is read again.
	maxTouched     = 16
	maxCompletions = 50
)

// A Member is one row of a channel's member list.
type Member struct {
	Nick string
	// Prefix is that of their highest rank, such as "@", or else a space.
	Prefix string
	Away   bool

	sortKey string
}

// Members keeps a sorted copy of a channel's members, so that a frame does not have to sort them.
type Members struct {
	// Loaded is set once the channel has been opened and its NAMES has ended. The list is empty before.
	Loaded bool

	buffer *Buffer
	sorted []Member
	// stale is set if the whole list must be read again. Otherwise only the touched nicks must.
	stale   bool
	touched []string
}

// fetch asks for the channel's modes and WHO, once for each connection.
func (ms *Members) fetch() {
	if ms.Loaded || !ms.buffer.Joined {
		return
	}
	conn := ms.buffer.Network.conn
	conn.client.Do(func(core *engine.Core) {
		channel := core.State().Channel(ms.buffer.Name)
		if channel == nil || !channel.Synced() {
			return
		}
		ms.Loaded, ms.stale = true, true
		for _, id := range []engine.RequestID{core.Modes(channel), core.Who(channel)} {
			if id != 0 {
				conn.requests[id] = request{reply: discard}
			}
		}
	})
}

// Sorted returns the members by rank and then by nick. The slice is valid until the next call.
func (ms *Members) Sorted() []Member {
	if ms.Loaded && (ms.stale || len(ms.touched) > 0) {
		ms.buffer.Network.conn.client.Do(ms.update)
		ms.stale, ms.touched = false, nil
	}
	return ms.sorted
}

func (ms *Members) update(core *engine.Core) {
	channel := core.State().Channel(ms.buffer.Name)
	if channel == nil {
		return
	}
	ranks, _ := core.State().ISupport().Get("PREFIX")
	ranks = cmp.Or(ranks, "@+") + " "
	describe := func(m ircstate.Member) Member {
		prefix := cmp.Or(m.Prefixes, " ")[:1]
		return Member{m.Name(), prefix, m.Away(), string(rune(strings.LastIndex(ranks, prefix))) + strings.ToLower(m.Name())}
	}
	compare := func(a, b Member) int { return strings.Compare(a.sortKey, b.sortKey) }
	if ms.stale {
		ms.sorted = ms.sorted[:0]
		for m := range channel.Members() {
			ms.sorted = append(ms.sorted, describe(m))
		}
		slices.SortFunc(ms.sorted, compare)
		return
	}
	for _, nick := range ms.touched {
		ms.sorted = slices.DeleteFunc(ms.sorted, func(m Member) bool { return m.Nick == nick })
		if m, in := channel.Member(core.State().Person(nick)); in && m.Name() == nick {
			i, _ := slices.BinarySearchFunc(ms.sorted, describe(m), compare)
			ms.sorted = slices.Insert(ms.sorted, i, describe(m))
		}
	}
}

func (ms *Members) apply(m *engine.Message) {
	switch m.Command {
	case "JOIN", "PART", "QUIT":
		ms.touch(m.Nick())
	case "NICK":
		ms.touch(m.Nick(), m.Text())
	case "KICK", "MODE": // these may give a nick in another case
		ms.stale = true
	}
}

// touch notes that nicks may have come, gone or changed.
func (ms *Members) touch(nicks ...string) {
	if ms.touched = append(ms.touched, nicks...); len(ms.touched) > maxTouched {
		ms.stale, ms.touched = true, nil
	}
}

// Complete returns the nicks that match, recent speakers first. After them come
// the nicks of those with a matching word in their display name.
func (ms *Members) Complete(matches func(string) bool) (found []string) {
	members := ms.Sorted()
	nicks := make([]string, 0, pageSize+len(members))
	for _, l := range slices.Backward(ms.buffer.Lines.recent()) {
		if l.IsMessage() && !l.Own && l.Nick != "" {
			nicks = append(nicks, l.Nick)
		}
	}
	for _, m := range members {
		nicks = append(nicks, m.Nick)
	}
	ms.buffer.Network.conn.client.Do(func(core *engine.Core) {
		byName := func(nick string) bool {
			profile := cachedProfile(core, nick)
			return len(profile) > 0 && slices.ContainsFunc(strings.Fields(DisplayName(profile)), matches)
		}
		for _, test := range []func(string) bool{matches, byName} {
			for _, nick := range nicks {
				if len(found) < maxCompletions && test(nick) && !slices.Contains(found, nick) {
					found = append(found, nick)
				}
			}
		}
	})
	return found
}
