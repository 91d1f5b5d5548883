package wire

import "iter"

// Pack groups words, in order, so that each group fits in width bytes when
// joined by a one-byte separator and, if most is positive, has no more than
// most words. A word that is too wide gets a group of its own. A group is
// valid only until the next is produced.
func Pack(words iter.Seq[string], width, most int) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		var group []string
		used := 0
		for word := range words {
			if len(group) > 0 && (used+len(word) > width || len(group) == most) {
				if !yield(group) {
					return
				}
				group, used = group[:0], 0
			}
			group = append(group, word)
			used += len(word) + 1
		}
		if len(group) > 0 {
			yield(group)
		}
	}
}
