package storage

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	bolt "go.etcd.io/bbolt"
)

func appendLines(l *Log, buffer string, from, to int) {
	for i := from; i < to; i++ {
		l.Append(chat(Millis(1000*(i+1)), fmt.Sprint(buffer, i), fmt.Sprint("line ", noise(i))), buffer)
	}
}

// changeBlock changes the stored bytes of a network's nth block.
func changeBlock(t testing.TB, l *Log, n int, change func(stored []byte)) {
	t.Helper()
	ok(t, l.store.db.update(func(tx *bolt.Tx) error {
		s := must(openBlocks(tx, &Buffer{log: l}))
		bucket, cursor := s.blocks, s.blocks.Cursor()
		key, value := cursor.First()
		for range n {
			key, value = cursor.Next()
		}
		stored := bytes.Clone(s.blobs.resolve(value))
		if r, is := parseBlobRef(value); is {
			bucket, key = s.blobs.bucket(&r), r.key()
		}
		change(stored)
		return bucket.Put(key, stored)
	}))
}

func flipInRecords(stored []byte) { stored[len(stored)-8] ^= 1 }

func isGapMark(r Record) bool { return strings.HasPrefix(r.ID, "gap-") }

// withoutMarks returns the records that are not gap marks, and how many are.
func withoutMarks(records []Record) (rest []Record, marks int) {
	rest = slices.DeleteFunc(slices.Clone(records), isGapMark)
	return rest, len(records) - len(rest)
}

func TestBadBlockCostsOnlyWhatItHeld(t *testing.T) {
	for name, use := range map[string]func(*Log){
		"read":     func(l *Log) { everything(t, l, "#go") },
		"playback": func(l *Log) { must(l.Arrivals(Span{0, math.MaxUint64})) },
		"dedupe":   func(l *Log) { must(l.Dedupe("#go", []Record{*chat(290_000, "", "x")})) },
		"append":   func(l *Log) { appendLines(l, "#go", 300, 400) },
		"late":     func(l *Log) { l.Append(chat(290_000, "", "late"), "#go") },
		"redact":   func(l *Log) { l.Append(&Record{Time: 1, Kind: Redaction, Line: ":op REDACT #go #go290"}, "#go") },
	} {
		t.Run(name, func(t *testing.T) {
			s, id := withNetwork(t, t.TempDir())
			l := must(s.Log(id))
			appendLines(l, "#go", 0, 300)
			ok(t, s.writer.checkpoint())
			changeBlock(t, l, 1, flipInRecords)
			before, _ := l.Head()
			use(l)
			after, _ := l.Head()
			ok(t, s.writer.checkpoint())
			ok(t, s.Close())

			s = open(t, s.dir)
			defer s.Close()
			untold := s.UntoldDamage()
			if len(untold) != 1 {
				t.Fatalf("reported %v", untold)
			}
			want := Damage{untold[0].ID, BlockPart, id, "al", "net", "#go", 44, 257_000, 300_000, untold[0].Detail, ""}
			if untold[0] != want {
				t.Errorf("reported %+v", untold[0])
			}
			l = must(s.Log(id))
			for _, records := range [][]Record{everything(t, l, "#go"), must(l.Arrivals(Span{0, math.MaxUint64}))} {
				if rest, marks := withoutMarks(records); len(rest) != 256+int(after-before) || marks != 1 {
					t.Errorf("%d records and %d gap marks remain", len(rest), marks)
				}
			}
			if s.QueueDamageTold(untold[0]); len(s.UntoldDamage()) > 0 {
				t.Error("reported again")
			}
		})
	}
}

func TestRetentionSetsABadBlockAsideWithItsBytes(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	defer s.Close()
	l := must(s.Log(id))
	appendLines(l, "#go", 0, 600)
	ok(t, s.writer.checkpoint())
	var damaged []byte
	changeBlock(t, l, 0, func(stored []byte) { flipInRecords(stored); damaged = stored })
	must(l.Trim(Retention{All: 501_000}))
	if got := len(everything(t, l, "#go")); got != 100 {
		t.Errorf("%d records remain", got)
	}
	ok(t, s.db.view(func(tx *bolt.Tx) error {
		if _, kept := tableOf(tx, id, asideTable).Cursor().First(); !bytes.HasSuffix(kept, damaged) {
			t.Error("the bytes are gone")
		}
		return nil
	}))
	if references, blocks, _ := blobUse(t, l); references != blocks {
		t.Errorf("%d references to %d blocks", references, blocks)
	}
}

func TestEveryBitOfAHeaderAndItsFiltersIsChecked(t *testing.T) {
	c, key := must(newCodec()), []byte("key")
	records := []Record{*chat(1, "a", "some words"), *chat(2, "b", "and more words")}
	_, stored := c.encode(key, records)
	for bit := range 8 * bytes.Index(stored, []byte(zstdMagic)) {
		stored[bit/8] ^= 1 << (bit % 8)
		if _, err := c.parseChecked(key, stored); err == nil {
			t.Errorf("bit %d passes", bit)
		}
		if !slices.Equal(c.salvage(stored), records) {
			t.Errorf("bit %d costs records", bit)
		}
		stored[bit/8] ^= 1 << (bit % 8)
	}
}

func TestBadArrivalsEntryCostsNothing(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	defer s.Close()
	l := must(s.Log(id))
	appendLines(l, "#go", 0, 300)
	ok(t, s.writer.checkpoint())
	ok(t, s.db.update(func(tx *bolt.Tx) error {
		key, value := tableOf(tx, id, arrivalsTable).Cursor().First()
		value = bytes.Clone(value)
		value[blockKeySize-1] ^= 1
		return tableOf(tx, id, arrivalsTable).Put(key, value)
	}))
	if got := must(l.Arrivals(Span{0, math.MaxUint64})); !slices.Equal(got, everything(t, l, "#go")) {
		t.Errorf("%d records are played", len(got))
	}
}

func changeFile(t testing.TB, path string, change func([]byte) []byte) {
	t.Helper()
	ok(t, os.WriteFile(path, change(must(os.ReadFile(path))), 0o600))
}

func TestBadJournalEntryCostsOnlyItself(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	defer s.Close()
	appendLines(must(s.Log(id)), "#go", 0, 600)
	flip := func(at func(file []byte) int) func([]byte) []byte {
		return func(file []byte) []byte { file[at(file)] ^= 4; return file }
	}
	for name, c := range map[string]struct {
		change               func([]byte) []byte
		kept, marks, reports int
	}{
		"text":        {flip(func(f []byte) int { return bytes.Index(f, []byte(noise(60))) }), 599, 1, 1},
		"length":      {flip(func([]byte) int { return 1 }), 599, 1, 1},
		"network":     {flip(func([]byte) int { return frameSize + 1 }), 599, 0, 1},
		"last entry":  {flip(func(f []byte) int { return len(f) - 10 }), 599, 1, 1},
		"torn":        {func(f []byte) []byte { return f[:len(f)-10] }, 599, 0, 0},
		"torn, zeros": {func(f []byte) []byte { return append(f[:len(f)-10], make([]byte, 500)...) }, 599, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			dir := killed(t, s)
			changeFile(t, filepath.Join(dir, "journal-00000001"), c.change)
			first := open(t, dir)
			dir = killed(t, first)
			ok(t, errors.Join(first.Close(), open(t, dir).Close()))
			again := open(t, dir)
			defer again.Close()
			rest, marks := withoutMarks(everything(t, must(again.Log(id)), "#go"))
			untold, files := again.UntoldDamage(), must(filepath.Glob(filepath.Join(dir, keptPrefix+"*")))
			if len(rest) != c.kept || marks != c.marks || len(untold) != c.reports || len(files) != c.reports || c.reports > 0 && untold[0].User != "al" {
				t.Errorf("%d records and %d marks remain, with files %q and reports %+v", len(rest), marks, files, untold)
			}
		})
	}
}

func TestShortDatabaseIsRefusedWithARemedy(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	defer s.Close()
	appendLines(must(s.Log(id)), "#go", 0, 5000)
	ok(t, s.writer.checkpoint())
	appendLines(must(s.Log(id)), "#go", 0, 1)
	for _, size := range []int64{-1, 0, 100, 5000, 3 * 4096, sizeOf(filepath.Join(s.dir, fileName)) / 2} {
		path := filepath.Join(killed(t, s), fileName)
		if size < 0 {
			ok(t, os.Remove(path))
		} else {
			ok(t, os.Truncate(path, size))
		}
		if _, err := Open(filepath.Dir(path), nil); err == nil || !strings.Contains(err.Error(), "sluice restore") || sizeOf(path) != max(size, 0) {
			t.Errorf("%d bytes became %d, with the error %v", size, sizeOf(path), err)
		}
	}
}

func TestRecordsFallAbovePositionsAfterTheClockIsSetBack(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	appendLines(must(s.Log(id)), "#go", 0, 1)
	tomorrow := s.firstSeq + 86400<<seqPerSecondBits
	s.Tables(id).QueuePosition("phone", Position{Seq: tomorrow})
	crashed := killed(t, s)
	ok(t, s.Close())
	for _, dir := range []string{crashed, s.dir} {
		s, r := open(t, dir), chat(1, "", "new")
		if must(s.Log(id)).Append(r, "#go"); r.Seq <= tomorrow {
			t.Errorf("%d is not above %d", r.Seq, tomorrow)
		}
		ok(t, s.Close())
	}
}

func TestOpenSaysThatItUpgraded(t *testing.T) {
	dir := t.TempDir()
	ok(t, os.CopyFS(dir, os.DirFS("../tests/testdata/format1/data")))
	for _, want := range []int{1, 0} {
		s := open(t, dir)
		if from, _ := s.Upgraded(); from != want {
			t.Errorf("upgraded from %d, want %d", from, want)
		}
		ok(t, s.Close())
	}
}

func TestStoreOpensWithLittleAddressSpace(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux enforces the limit")
	}
	limited := func(test string) ([]byte, error) {
		return exec.Command("sh", "-c", `ulimit -v 3000000 && exec "$0" -test.run "$1"`, os.Args[0], test).CombinedOutput()
	}
	if out, err := limited("^$"); err != nil {
		t.Skipf("this build cannot start under the limit: %s", out)
	}
	if out, err := limited("^TestQueuedWritesAreReadBack"); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

// /dev/null takes every write and refuses to be synced, so only a sync can fail here.
func TestJournalIsSyncedWithinASecond(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems may sync /dev/null")
	}
	synctest.Test(t, func(t *testing.T) {
		failures := make(chan error, 1)
		s := must(Open(t.TempDir(), func(err error) { failures <- err }))
		defer s.Close()
		ok(t, os.Symlink(os.DevNull, s.backlog.journal.path(1)))
		s.Tables(1).QueueReadMarker("#go", 1)
		time.Sleep(time.Second)
		synctest.Wait()
		if len(failures) == 0 || !errors.Is(<-failures, syscall.EINVAL) {
			t.Error("the journal was not synced")
		}
	})
}

func TestDamagedSettingsAndUserStopNoOther(t *testing.T) {
	dir := t.TempDir()
	s, bad := withNetwork(t, dir)
	ok(t, s.AddUser(User{Name: "zed", PasswordHash: "hash"}))
	good := must(s.AddNetwork(Network{User: "zed", Name: "net"}, nil))
	owner := must(s.Users())[0].Name
	ok(t, s.db.update(func(tx *bolt.Tx) error {
		return errors.Join(networkBucket(tx, bad).Put(settingsKey, []byte("{")), tx.Bucket(usersBucket).Put([]byte(owner), []byte("{")))
	}))
	ok(t, s.Close())

	s = open(t, dir)
	networks, users := must(s.Networks("")), must(s.Users())
	if len(networks) != 1 || networks[0].ID != good || len(users) != 2 || users[1].PasswordHash != "hash" {
		t.Errorf("got %v and %v", networks, users)
	}
	if damage := s.UntoldDamage(); len(damage) != 2 {
		t.Errorf("reported %v", damage)
	}
	if _, err := s.User(owner); err == nil {
		t.Error("the damaged user can be read")
	}
}
