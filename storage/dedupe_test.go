package storage

import (
	"slices"
	"testing"
)

func backfilled(at Millis, id, line string) Record {
	return Record{Time: at, Kind: Chat, ID: id, Line: line, Backfilled: true}
}

func imported(at Millis, id, line string) Record {
	return Record{Time: at, Kind: Chat, ID: id, Line: line, Imported: true}
}

// checkDedupe compares the ids of what Dedupe keeps, before and after a checkpoint of stored.
func checkDedupe(t *testing.T, stored, offered []Record, want ...string) {
	t.Helper()
	s, id := withNetwork(t, t.TempDir())
	defer s.Close()
	l := must(s.Log(id))
	for _, r := range stored {
		l.Append(&r, "#go")
	}
	for range 2 {
		var got []string
		for _, r := range must(l.Dedupe("#GO", slices.Clone(offered))) {
			got = append(got, r.ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("unseen are %q, want %q", got, want)
		}
		ok(t, s.writer.checkpoint())
	}
}

const okLine, okLogged = ":bo!u@h PRIVMSG #go :ok", ":bo PRIVMSG #go :ok"

func TestUnseenDropsDuplicatesAndKeepsRepeats(t *testing.T) {
	const again = ":bo!u@h PRIVMSG #go :again"
	checkDedupe(t, []Record{backfilled(5000, "a", okLine), backfilled(9400, "", again)}, []Record{
		backfilled(5900, "a", okLine), backfilled(5000, "b", okLine), backfilled(5000, "b", okLine), backfilled(9000, "", again), backfilled(9000, "", again),
	}, "b", "")
}

func TestImportAndBackfillDoNotDoubleEachOther(t *testing.T) {
	for _, c := range []struct {
		logged, served string
		loggedAt, at   Millis
		same           bool
	}{
		{okLogged, okLine, 5000, 5999, true},
		{okLogged, okLine, 5000, 6001, false},
		{okLogged, okLine, 60_000, 119_999, true},
		{okLogged, okLine, 60_000, 120_001, false},
		{okLogged, okLine, 65_000, 60_000, false},
		{okLogged, ":cy!u@h PRIVMSG #go :ok", 5000, 5000, false},
		{okLogged, ":bo!u@h NOTICE #go :ok", 5000, 5000, false},
		{okLogged, ":bo!u@h PRIVMSG #go :OK", 5000, 5000, false},
		{okLogged, ":bo!u@h PRIVMSG #go :\x01ACTION ok\x01", 5000, 5000, false},
		{":bo PRIVMSG me :ok", ":Bo!u@h PRIVMSG me_ :\x02ok\x02 ", 5000, 5000, true},
		{":bo!u@h JOIN #go", ":bo!u@h JOIN #go account :Bo", 5000, 5000, true},
		{":bo!u@h PART #go :", ":bo!u@h PART #go", 5000, 5000, true},
		{":bo NICK rob", ":bo!u@h NICK :rob", 5000, 5000, true},
		{":bo NICK rob", ":bo!u@h NICK :bob", 5000, 5000, false},
	} {
		t.Run(c.served, func(t *testing.T) {
			var want []string
			if !c.same {
				want = []string{"new"}
			}
			checkDedupe(t, []Record{imported(c.loggedAt, "old", c.logged)}, []Record{backfilled(c.at, "new", c.served)}, want...)
			checkDedupe(t, []Record{backfilled(c.at, "old", c.served)}, []Record{{Time: c.loggedAt, ID: "new", Line: c.logged}}, want...)
		})
	}
}

func TestImportedRepeatsArePairedOneForOne(t *testing.T) {
	logged := []Record{imported(60_000, "i1", okLogged), imported(120_000, "i2", okLogged)}
	served := []Record{backfilled(119_500, "a", okLine), backfilled(150_000, "b", okLine), backfilled(151_000, "c", okLine)}
	checkDedupe(t, logged, served, "c")
	checkDedupe(t, append(logged, served[2]), served)
	checkDedupe(t, served[:1], logged, "i2")
	checkDedupe(t, logged[:1], logged[1:], "i2")
}

func TestLateRecordIsKnownByLineIfWeMadeUpTheStoredID(t *testing.T) {
	const quit = ":me!u@h QUIT :bye"
	offered := []Record{backfilled(5001, "a", quit), backfilled(5002, "b", quit)}
	checkDedupe(t, []Record{{Time: 5000, Kind: Membership, Line: quit}}, offered, "b")
	checkDedupe(t, []Record{{Time: 3000, Kind: Membership, Line: quit}}, offered, "a", "b")
	checkDedupe(t, []Record{{Time: 5000, Kind: Membership, Line: quit, ID: "s1-1"}}, offered, "a", "b")
}
