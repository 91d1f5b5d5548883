package storage

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"example.com/sluice/internal/testkit/seeded"
	"example.com/sluice/ircstate"
)

func chat(at Millis, id, text string) *Record {
	return &Record{Time: at, Kind: Chat, ID: id, Line: ":bo!u@h PRIVMSG #go :" + text}
}

func texts(records []Record) string {
	var all []string
	for i := range records {
		all = append(all, records[i].Text())
	}
	return strings.Join(all, ",")
}

func everything(t testing.TB, l *Log, buffer string) []Record {
	t.Helper()
	if l.Buffer(buffer) == nil {
		return nil
	}
	return must(l.Buffer(buffer).Read(Query{Kinds: Visible, Limit: 1 << 30}))
}

// killed returns a copy of an open data folder, as a process that was killed just then would leave it.
func killed(t testing.TB, s *Store) string {
	t.Helper()
	s.Flush()
	s.db.writing.Lock()
	defer s.db.writing.Unlock()
	dir := t.TempDir()
	ok(t, os.CopyFS(dir, os.DirFS(s.dir)))
	return dir
}

// A logModel is what a Log should hold: each buffer's records, in no order.
type logModel map[string][]Record

func (m logModel) append(t *rapid.T, l *Log) {
	names := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"#a", "#b", "bo"}), 1, 2, rapid.ID).Draw(t, "buffers")
	at := Millis(rapid.IntRange(-5, 300).Draw(t, "time"))
	kind := rapid.SampledFrom([]Kind{Chat, Chat, Membership}).Draw(t, "kind")
	imported := rapid.IntRange(0, 9).Draw(t, "imported") == 0
	for i := range rapid.SampledFrom([]int{1, 3, 40, 200}).Draw(t, "count") {
		r := chat(at+Millis(i/7), "", []string{"Zeppelin docs", "日本語です", "STRASSE ol\xe9", "x"}[(i+len(m[names[0]]))%4])
		r.Kind, r.Imported = kind, imported
		l.Append(r, names...)
		for _, name := range names {
			m[name] = append(m[name], *r)
		}
	}
}

func (m logModel) redact(t *rapid.T, l *Log) {
	if len(m["#a"]) == 0 {
		return
	}
	victim := &m["#a"][rapid.IntRange(0, len(m["#a"])-1).Draw(t, "victim")]
	r := Record{Time: 100, Kind: Redaction, Line: ":op REDACT #a " + victim.ID + " :why"}
	l.Append(&r, "#a")
	if victim.Kind == Chat {
		victim.erase()
	}
	m["#a"] = append(m["#a"], r)
}

func (m logModel) check(t *rapid.T, l *Log, name string) {
	records := slices.SortedFunc(slices.Values(m[name]), bySortKey)
	pick := func(label string) Record { return rapid.SampledFrom(records).Draw(t, label) }
	a, b := pick("a"), pick("b")
	if key, found, err := l.Buffer(name).Locate(a.ID); key != a.SortKey() || !found || err != nil {
		t.Fatalf("located %v at %v, %v", a, key, err)
	}
	q := Query{
		After:  rapid.SampledFrom([]SortKey{Start, a.SortKey(), EndOf(a.Time)}).Draw(t, "after"),
		Before: rapid.SampledFrom([]SortKey{End, b.SortKey()}).Draw(t, "before"),
		Newest: rapid.Bool().Draw(t, "newest"), Limit: rapid.SampledFrom([]int{1, 50, 5000}).Draw(t, "limit"),
		Kinds: rapid.SampledFrom([]Kind{Chat, Visible}).Draw(t, "kinds"),
	}
	search := rapid.SampledFrom([][2]string{{}, {}, {"DOCS zepp", "Zeppelin"}, {"本語", "本語"}, {"straße", "STRASSE"}, {"absent", "absent"}}).Draw(t, "search")
	q.Text = search[0]
	want := slices.DeleteFunc(slices.Clone(records), func(r Record) bool {
		return r.Kind&q.Kinds == 0 || r.SortKey().Compare(q.After) <= 0 || r.SortKey().Compare(q.Before) >= 0 ||
			q.Text != "" && (r.Kind != Chat || !strings.Contains(r.Line, search[1]))
	})
	if excess := max(len(want)-q.Limit, 0); q.Newest {
		want = want[excess:]
	} else {
		want = want[:len(want)-excess]
	}
	if got := must(l.Buffer(name).Read(q)); !slices.Equal(got, want) {
		t.Fatalf("%+v gave %d records, want %d", q, len(got), len(want))
	}

	span := Span{min(a.Seq, b.Seq), max(a.Seq, b.Seq)}
	var arrived []Record
	for _, records := range m {
		arrived = append(arrived, slices.DeleteFunc(slices.Clone(records), func(r Record) bool { return !span.holds(&r) || r.Kind == Redacted })...)
	}
	slices.SortFunc(arrived, func(a, b Record) int { return int(a.Seq - b.Seq) })
	if got := must(l.Arrivals(span)); !slices.Equal(got, slices.Compact(arrived)) {
		t.Fatalf("%d records arrived in %v", len(got), span)
	}
}

func TestLogAgreesWithAModel(t *testing.T) {
	seeded.Check(t, 40, func(rt *rapid.T) {
		s, id := withNetwork(t, t.TempDir())
		s.db.bolt.NoSync = true
		defer func() { ok(t, s.Close()) }()
		model := logModel{}
		for range 25 {
			l := must(s.Log(id))
			switch rapid.IntRange(0, 30).Draw(rt, "step") / 6 {
			case 0, 1, 2:
				model.append(rt, l)
			case 3:
				ok(t, s.writer.checkpoint())
			case 4:
				model.redact(rt, l)
			default:
				dir := killed(t, s)
				ok(t, s.Close())
				s = open(t, dir)
			}
			if name := rapid.SampledFrom([]string{"#a", "#b", "bo"}).Draw(rt, "buffer"); len(model[name]) > 0 {
				model.check(rt, must(s.Log(id)), name)
			}
		}
	})
}

func TestTornJournalCostsOnlyItsLastEntry(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	defer s.Close()
	for _, text := range []string{"one", "two", "three"} {
		must(s.Log(id)).Append(chat(1, "", text), "#go")
	}
	for _, damage := range []func([]byte) []byte{
		func(b []byte) []byte { return b[:len(b)-3] },
		func(b []byte) []byte { return append(b[:len(b)-9], make([]byte, 4096)...) },
	} {
		dir := killed(t, s)
		path := must(filepath.Glob(filepath.Join(dir, journalPrefix+"*")))[0]
		ok(t, os.WriteFile(path, damage(must(os.ReadFile(path))), 0o600))
		again := open(t, dir)
		must(again.Log(id)).Append(chat(2, "", "four"), "#go")
		third := open(t, killed(t, again))
		if got := texts(everything(t, must(third.Log(id)), "#go")); got != "one,two,four" {
			t.Errorf("got %s", got)
		}
		ok(t, errors.Join(again.Close(), third.Close()))
	}
}

func TestNumbersThatAPowerCutLostAreNotReused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, id := withNetwork(t, t.TempDir())
		dir, lost, next := killed(t, s), chat(1, "", "lost"), chat(1, "", "next")
		must(s.Log(id)).Append(lost, "#go")
		ok(t, s.Close())
		time.Sleep(time.Second)
		s = open(t, dir)
		defer s.Close()
		must(s.Log(id)).Append(next, "#go")
		if next.Seq <= lost.Seq || next.ID == lost.ID {
			t.Errorf("%v follows %v", next, lost)
		}
	})
}

func TestJournalIsWrittenWithinASecondAndCommittedWhenIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, id := withNetwork(t, t.TempDir())
		defer s.Close()
		for i := range 3000 {
			must(s.Log(id)).Append(chat(Millis(i), "", "text"), "#go")
		}
		for _, want := range []int{1, 0} {
			time.Sleep(time.Second - time.Millisecond + time.Duration(1-want)*2*time.Second)
			synctest.Wait()
			if files := must(s.backlog.journal.generations()); len(files) != want {
				t.Errorf("the journal has %d files, want %d", len(files), want)
			}
		}
	})
}

func TestFullDiskIsReportedOnceAndLosesNothingInMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		s, id := withNetwork(t, dir)
		var reports []bool
		s.writer.report = func(err error) { reports = append(reports, err != nil) }
		s.db.bolt.MaxSize = 1
		ok(t, os.Mkdir(s.backlog.journal.path(s.backlog.journal.generation), 0o700))
		for i := range 30_000 {
			must(s.Log(id)).Append(chat(Millis(i), fmt.Sprint(hashID(fmt.Sprint(i))), strings.Repeat("x", 200)), "#go")
			s.FlushAndThrottle()
		}
		time.Sleep(time.Minute)
		s.db.writing.Lock()
		s.db.bolt.MaxSize = 0
		s.db.writing.Unlock()
		time.Sleep(time.Minute)
		ok(t, s.Close())
		s = open(t, dir)
		defer s.Close()
		if n := len(everything(t, must(s.Log(id)), "#go")); n != 30_000 || !slices.Equal(reports, []bool{true, false}) {
			t.Errorf("kept %d records, and reported %v", n, reports)
		}
	})
}

func TestTotalsCountMessagesInASpan(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	defer s.Close()
	l := must(s.Log(id))
	start, _ := l.Head()
	for i := range 1000 {
		l.Append(chat(Millis(i), "id", "text"), "#go")
		if i == 900 {
			ok(t, s.writer.checkpoint())
		}
		l.Append(&Record{Time: Millis(i), Kind: Membership}, "#go")
	}
	if got := must(l.Buffer("#go").Totals(Span{start + 20, start + 1980})); got != (Totals{Count: 980, Bytes: 980 * chat(0, "id", "text").Size()}) {
		t.Errorf("got %+v", got)
	}
}

func TestBuffersFollowTheCaseMapping(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	defer s.Close()
	l := must(s.Log(id))
	l.Append(chat(1, "", "one"), "#A[x]")
	if l.Buffer("#a{x}") != nil {
		t.Error("merged names that only some servers would")
	}
	l.SetCaseMapping(ircstate.RFC1459)
	l.Append(chat(2, "", "two"), "#a{X}")
	if texts(everything(t, l, "#a[x]")) != "one,two" {
		t.Error("kept apart names that this server merges")
	}
}

func TestRetentionAndCompaction(t *testing.T) {
	dir := t.TempDir()
	s, id := withNetwork(t, dir)
	defer s.Close()
	l := must(s.Log(id))
	var lastLost Seq
	for i := range 40_000 {
		r := chat(Millis(i+1), fmt.Sprint(hashID(fmt.Sprint(i))), "text")
		l.Append(r, "#go")
		if r.Time == 34_999 {
			lastLost = r.Seq
		}
		l.Append(&Record{Time: r.Time, Kind: Membership}, "#go")
	}
	if n := must(l.Trim(Retention{})); n != 0 {
		t.Errorf("deleted %d records by default", n)
	}
	n := must(l.Trim(Retention{All: 35_000, Membership: 39_000}))
	left := everything(t, l, "#go")
	if n != 34_999+38_999 || len(left) != 80_000-n || left[0].Time != 35_000 || must(l.Expired()) != lastLost {
		t.Errorf("deleted %d records, leaving %d", n, len(left))
	}
	before, after, err := s.Compact()
	if err != nil || after > before/2 || !slices.Equal(everything(t, l, "#go"), left) {
		t.Errorf("compacted %d bytes to %d: %v", before, after, err)
	}
	if _, err := Open(dir, nil); !errors.Is(err, ErrLocked) {
		t.Errorf("after compaction a second Open gave %v", err)
	}
}

func TestBackupIsRestoredWhole(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	defer s.Close()
	must(s.Log(id)).Append(chat(1, "", "only in the journal"), "#go")
	s.Tables(id).QueuePosition("", Position{7, 8})
	var backup bytes.Buffer
	ok(t, s.Backup(&backup))

	dir := t.TempDir()
	for _, bad := range [][]byte{backup.Bytes()[:backup.Len()-4096], []byte("not a backup"), nil} {
		if err := Restore(dir, bytes.NewReader(bad)); err == nil || len(must(os.ReadDir(dir))) > 0 {
			t.Fatalf("restoring %d bad bytes gave %v", len(bad), err)
		}
	}
	ok(t, Restore(dir, bytes.NewReader(backup.Bytes())))
	if Restore(dir, &backup) == nil {
		t.Error("restored over existing data")
	}
	restored := open(t, dir)
	defer restored.Close()
	if texts(everything(t, must(restored.Log(id)), "#go")) != "only in the journal" || !reflect.DeepEqual(must(restored.Tables(id).Positions()), map[string]Position{"": {7, 8}}) {
		t.Error("the backup lacks something")
	}
}

func FuzzDecoders(f *testing.F) {
	s, _ := withNetwork(f, f.TempDir())
	_, value := s.codec.encode(nil, []Record{*chat(1, "a", "text"), *chat(2, "b", "more")})
	f.Add(value)
	f.Add(appendRowEntry(nil, row{1, gapsTable, "#go"}, []byte{1}))
	f.Add(appendRecordEntry(nil, 1, chat(1, "a", "text"), []*Buffer{{name: "#go"}}))
	// Replaying takes no lock, since Open does it before these goroutines start.
	s.writer.stop()
	f.Cleanup(func() { _ = s.db.bolt.Close() })
	f.Fuzz(func(t *testing.T, data []byte) {
		// The second form gets past the compressor's checksum.
		for _, value := range [][]byte{data, s.codec.compressor.EncodeAll(data, append((&header{count: 2}).append(nil), 0, 0))} {
			if b, err := s.codec.parse(value); err == nil {
				if records, err := b.open(nil); err == nil && len(records) != b.count {
					t.Errorf("opened %d of %d records", len(records), b.count)
				}
			}
		}
		s.logs, s.backlog.rows, s.backlog.dirty = map[NetworkID]*Log{}, map[row][]byte{}, nil
		_ = s.applyEntry(data)
	})
}
