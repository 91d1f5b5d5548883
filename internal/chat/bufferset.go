package chat

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/sluice/ircstate"
)

// maxBuffers bounds the buffers of a network. Further conversations are shown in the server's.
const maxBuffers = 5000

// A bufferSet finds a network's buffers by name, under the server's case mapping.
type bufferSet struct {
	mapping ircstate.CaseMapping
	byName  map[string]*Buffer
}

func (s *bufferSet) find(name string) *Buffer { return s.byName[s.mapping.Fold(name)] }
func (s *bufferSet) add(b *Buffer)            { s.byName[s.mapping.Fold(b.Name)] = b }
func (s *bufferSet) remove(b *Buffer)         { delete(s.byName, s.mapping.Fold(b.Name)) }

func (s *bufferSet) setMapping(mapping ircstate.CaseMapping) {
	if old := s.byName; mapping != s.mapping {
		s.mapping, s.byName = mapping, map[string]*Buffer{}
		for _, b := range old {
			s.add(b)
		}
	}
}

// appendSorted appends the pinned buffers, the channels, the conversations and then the muted, each by name.
func (s *bufferSet) appendSorted(list []*Buffer) []*Buffer {
	group := func(key string) int {
		b := s.byName[key]
		return slices.Index([]bool{b.Pinned, b.IsChannel && !b.Muted, !b.Muted, true}, true)
	}
	for _, key := range slices.SortedFunc(maps.Keys(s.byName), func(a, b string) int { return cmp.Or(group(a)-group(b), strings.Compare(a, b)) }) {
		list = append(list, s.byName[key])
	}
	return list
}
