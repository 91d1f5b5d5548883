package rules

import "iter"

const (
	// keyLength is how many of a literal's first bytes find it.
	keyLength  = 3
	filterBits = 14
)

// An index finds which of many literals a text may hold, in one pass over the text. It compares bytes
// without their 0x20 bit, which covers ASCII and RFC 1459 case and a little more, so callers check what it finds.
type index[T any] struct {
	// filter has a bit for the hash of each key, which spares nearly every position a lookup in byKey.
	filter *[1 << filterBits / 64]uint64
	byKey  map[uint32][]entry[T]
	// short holds the literals that have no whole key.
	short []entry[T]
}

type entry[T any] struct {
	literal string
	value   T
}

func shift(key uint32, b byte) uint32 { return (key<<8 | uint32(b|0x20)) & (1<<(8*keyLength) - 1) }

func hash(key uint32) uint32 { return key * 0x9e3779b1 >> (32 - filterBits) }

func (x *index[T]) empty() bool { return x.filter == nil && x.short == nil }

// add has value found wherever a text has literal, which must not be empty.
func (x *index[T]) add(literal string, value T) {
	if len(literal) < keyLength {
		x.short = append(x.short, entry[T]{literal, value})
		return
	}
	if x.filter == nil {
		x.filter, x.byKey = new([1 << filterBits / 64]uint64), map[uint32][]entry[T]{}
	}
	var key uint32
	for i := range keyLength {
		key = shift(key, literal[i])
	}
	x.filter[hash(key)/64] |= 1 << (hash(key) % 64)
	x.byKey[key] = append(x.byKey[key], entry[T]{literal, value})
}

// find yields each position in text at which a literal may begin, with its value.
func (x *index[T]) find(text string) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		for at, key := x.next(text, 0); at >= 0; at, key = x.next(text, at+1) {
			for _, e := range x.byKey[key] {
				if hasLoosePrefix(text[at:], e.literal) && !yield(at, e.value) {
					return
				}
			}
		}
		for _, e := range x.short {
			for at := range len(text) {
				if text[at]|0x20 == e.literal[0]|0x20 && hasLoosePrefix(text[at:], e.literal) && !yield(at, e.value) {
					return
				}
			}
		}
	}
}

// next returns the first position from start whose key passes the filter, or -1.
func (x *index[T]) next(text string, start int) (at int, key uint32) {
	if filter := x.filter; filter != nil {
		for i := start; i < len(text); i++ {
			key = shift(key, text[i])
			if h := hash(key); filter[h/64]&(1<<(h%64)) != 0 && i-start >= keyLength-1 {
				return i - (keyLength - 1), key
			}
		}
	}
	return -1, 0
}

func hasLoosePrefix(text, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if text[i]|0x20 != prefix[i]|0x20 {
			return false
		}
	}
	return true
}
