package metadata

import (
	"slices"
	"strings"
)

// The keys that make up what a person looks like.
const (
	DisplayName = "display-name"
	Avatar      = "avatar"
)

// Limits on one profile. Keys and values past them are not kept.
const (
	MaxKeys       = 64
	maxKeyBytes   = 128
	maxValueBytes = 2048
)

// ValidKey reports whether key is a well-formed key name.
func ValidKey(key string) bool {
	return key != "" && len(key) <= maxKeyBytes && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz0123456789_./-") == ""
}

// An Entry is one key of a person or channel.
type Entry struct {
	Key        string
	Visibility string // "*" if anyone may see it
	Value      string
}

// A Profile is the metadata of a person or channel, sorted by key. It is never
// modified, so it may be kept and shared between goroutines.
type Profile []Entry

// Entry returns the entry of key, if it is set.
func (p Profile) Entry(key string) (Entry, bool) {
	if i, ok := p.search(key); ok {
		return p[i], true
	}
	return Entry{}, false
}

// Get returns the value of key, or "" if it is not set.
func (p Profile) Get(key string) string {
	entry, _ := p.Entry(key)
	return entry.Value
}

func (p Profile) search(key string) (int, bool) {
	return slices.BinarySearchFunc(p, key, func(e Entry, key string) int { return strings.Compare(e.Key, key) })
}

// with returns p after u.
func (p Profile) with(u Update) Profile {
	i, held := p.search(u.Key)
	rest := p[i:]
	if held {
		rest = rest[1:]
	}
	switch {
	case u.Deleted || len(u.Value) > maxValueBytes:
		return slices.Concat(p[:i], rest)
	case held && p[i] == u.Entry, !held && len(p) >= MaxKeys:
		return p
	}
	entry := Entry{strings.Clone(u.Key), strings.Clone(u.Visibility), strings.Clone(u.Value)}
	return slices.Concat(p[:i], Profile{entry}, rest)
}

// An Update sets or deletes one key.
type Update struct {
	Entry
	Deleted bool
}

// diff returns the updates that turn old into p.
func (p Profile) diff(old Profile) []Update {
	var updates []Update
	for _, entry := range old {
		if _, ok := p.search(entry.Key); !ok {
			updates = append(updates, Update{Entry{Key: entry.Key, Visibility: entry.Visibility}, true})
		}
	}
	for _, entry := range p {
		if was, _ := old.Entry(entry.Key); was != entry {
			updates = append(updates, Update{Entry: entry})
		}
	}
	return updates
}
