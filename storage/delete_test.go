package storage

import "testing"

func TestDeleteOverSeveralStepsKeepsTheRestAndItsTotals(t *testing.T) {
	const count = (trimStep + 2) * blockRecords
	dir := t.TempDir()
	s, id := withNetwork(t, dir)
	log := must(s.Log(id))
	for i := range count {
		log.Append(&Record{Time: Millis(i + 1), Kind: Chat, Imported: i%1000 != 0, Line: ":bo PRIVMSG #go :hi"}, "#go")
	}
	log.Append(&Record{Time: 1, Kind: Chat, Imported: true, Line: ":bo PRIVMSG me :hi"}, "bo")
	const live = count/1000 + 1
	if deleted := must(log.Delete(log.Buffers(0), Filter{Match: func(r *Record) bool { return r.Imported }})); deleted != count+1-live {
		t.Errorf("deleted %d", deleted)
	}
	ok(t, s.Close())

	s = open(t, dir)
	log = must(s.Log(id))
	b := log.Buffer("#go")
	if newest, lastChat := b.Times(); newest != count/1000*1000+1 || lastChat != newest {
		t.Errorf("the times are %d and %d", newest, lastChat)
	}
	if total := must(b.Totals(Span{Through: End.Seq})); total.Count != live || log.Buffer("bo") != nil {
		t.Errorf("%d messages are left, in %d buffers", total.Count, len(log.Buffers(0)))
	}
	ok(t, s.Close())
	if report := must(Check(dir)); len(report.Damage) > 0 {
		t.Error(report.Damage)
	}
}
