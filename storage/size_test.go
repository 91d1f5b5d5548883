package storage

import (
	"testing"

	bolt "go.etcd.io/bbolt"
)

func TestHistorySizeFollowsTheBlocks(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	l, sizes, user := must(s.Log(id)), NewHistorySizes(s), must(s.Networks(""))[0].User
	// measure also compares the running total with a count, and so leaves the next write to start from one.
	measure := func() int64 {
		t.Helper()
		ok(t, s.writer.checkpoint())
		total := must(sizes.Of(user))
		ok(t, s.db.update(func(tx *bolt.Tx) error { return tableOf(tx, id, blocksTable).SetSequence(0) }))
		if counted := must(sizes.Of(user)); total != counted {
			t.Errorf("the total is %d, and the blocks have %d", total, counted)
		}
		return total
	}
	add := func(from, to int) {
		for i := from; i < to; i++ {
			l.Append(chat(Millis(1+i), "", noise(i)), []string{"#a", "#b"}[i%2])
		}
	}
	add(0, 3)
	small := measure()
	add(1000, 2500)
	if !must(sizes.Reached(user, Limit(2*small))) || must(sizes.Reached(user, Unlimited)) {
		t.Error("what waits for a checkpoint does not count towards a limit")
	}
	add(500, 600) // late, and so merged into blocks
	large := measure()
	must(l.Trim(Retention{All: 2000}))
	if trimmed := measure(); small <= 0 || trimmed <= small || trimmed >= large/2 {
		t.Errorf("the sizes are %d, %d, and %d after retention", small, large, trimmed)
	}
	must(l.Trim(Retention{All: 9000}))
	if left := measure(); left != 0 || !sizes.TakeChanged()[id] || sizes.TakeChanged()[id] {
		t.Errorf("%d bytes are left, or the change was not listed once", left)
	}
}
