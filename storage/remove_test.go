package storage

import "testing"

func TestOnlySilentBuffersAreRemoved(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	l := must(s.Log(id))
	l.Append(chat(9, "", "recent"), "al")
	l.Append(chat(1, "", "old"), "bo", "cy")
	l.Append(&Record{Time: 9, Kind: Membership, Line: ":cy QUIT"}, "cy")
	must(l.Trim(Retention{All: 5}))
	l.Append(chat(9, "", "just now"), "bo")
	stale := l.Buffer("cy")
	if removed := must(l.RemoveSilent(l.Buffers(0))); len(removed) != 1 || l.Buffer("cy") != nil {
		t.Fatalf("removed %d buffers, want cy", len(removed))
	}
	l.Append(chat(9, "", "new"), "di")
	ok(t, s.writer.checkpoint())
	if got := must(stale.Read(Query{Kinds: Visible, Limit: 9})); len(got) > 0 {
		t.Errorf("the removed buffer reads %q", texts(got))
	}
	l = must(open(t, killed(t, s)).Log(id))
	for name, want := range map[string]string{"al": "recent", "bo": "just now", "di": "new"} {
		if got := texts(everything(t, l, name)); got != want || l.Buffer("cy") != nil {
			t.Errorf("%s has %q, want %q and no cy", name, got, want)
		}
	}
}

func TestRemovedBufferKeepsItsSeqsUsed(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	l := must(s.Log(id))
	l.head += 1 << 50 // as after our clock was set back
	r := chat(1, "", "old")
	l.Append(r, "bo")
	must(l.Trim(Retention{All: 5}))
	must(l.RemoveSilent(l.Buffers(0)))
	if head, _ := must(open(t, killed(t, s)).Log(id)).Head(); head < r.Seq {
		t.Errorf("the head is %d, before %d", head, r.Seq)
	}
}
