package storage

import (
	"fmt"
	"strings"
	"testing"
)

func TestManyRedactionsInOneCheckpointEraseOnlyTheirMessages(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	defer s.Close()
	l := must(s.Log(id))
	const stored = 4 * blockRecords
	for i := range stored {
		l.Append(chat(Millis(i/100), fmt.Sprint("id", i), fmt.Sprint(i)), "#go")
	}
	ok(t, s.writer.checkpoint())
	var kept []string
	for i := range stored {
		if i%7 == 0 {
			l.Append(&Record{Time: stored, Kind: Redaction, Line: fmt.Sprint(":bo REDACT #go id", i)}, "#go")
			l.Append(&Record{Time: stored, Kind: Redaction, Line: fmt.Sprint(":bo REDACT #go unknown", i)}, "#go")
		} else {
			kept = append(kept, fmt.Sprint(i))
		}
	}
	ok(t, s.writer.checkpoint())
	if got := texts(must(l.Buffer("#go").Read(Query{Kinds: Chat, Limit: stored}))); got != strings.Join(kept, ",") {
		t.Errorf("got %.200s", got)
	}
	if found := must(l.Buffer("#go").LocateAll([]string{"id0", "id700", "unknown0"})); len(found) != 2 || found["id700"].Time != 7 {
		t.Errorf("located %v", found)
	}
}
