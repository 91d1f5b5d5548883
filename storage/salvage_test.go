package storage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"example.com/sluice/internal/boltpage"
)

// A usedFolder has been through many checkpoints, so that its free pages hold old copies of
// blocks, and pointers that lead into the other user's pages. Each line names its user and buffer.
type usedFolder struct {
	dir string
	// lines holds those that the folder has, and redacted the id of the REDACT for each that it no longer has.
	lines    map[string]bool
	redacted map[string]string
}

func newUsedFolder(t *testing.T, serverIDs, compact bool, buffers int) *usedFolder {
	t.Helper()
	s, _ := withNetwork(t, t.TempDir())
	ok(t, s.AddUser(User{Name: "bo"}))
	must(s.AddNetwork(Network{User: "bo", Name: "net"}, nil))
	f := &usedFolder{s.dir, map[string]bool{}, map[string]string{}}
	random, n := rand.New(rand.NewPCG(1, 2)), 0
	var earlier [2]Record
	for range 12 {
		for i, user := range []string{"al", "bo"} {
			l := must(s.Log(NetworkID(i + 1)))
			add := func(kind Kind, buffer, line string) Record {
				r := Record{Time: Millis(1000 + n), Kind: kind, Line: line}
				if n++; serverIDs {
					r.ID = fmt.Sprint("id", n)
				}
				l.Append(&r, buffer)
				f.lines[line] = true
				return r
			}
			say := func(buffer string) Record {
				return add(Chat, buffer, fmt.Sprintf(":%s PRIVMSG %s :%d %s", user, buffer, n, noise(n)))
			}
			if r := earlier[i]; r.ID != "" {
				f.redacted[r.Line] = add(Redaction, "#c0", fmt.Sprintf(":%s REDACT #c0 %s", user, r.ID)).ID
				delete(f.lines, r.Line)
			}
			earlier[i] = say("#c0")
			for range 150 {
				say(fmt.Sprint("#c", random.IntN(1+random.IntN(buffers))))
			}
		}
		ok(t, s.writer.checkpoint())
	}
	if compact {
		_, _, err := s.Compact()
		ok(t, err)
	}
	ok(t, s.Close())
	return f
}

// repair damages a copy and repairs it. It fails on any line that is doubled, redacted or in the
// wrong place, and returns the lines that are in a history and those that are unplaced.
func (f *usedFolder) repair(t *testing.T, damage func(dir string)) (placed, unplaced map[string]bool) {
	t.Helper()
	dir := (&damageModel{dir: f.dir}).copy(t)
	damage(dir)
	placed, unplaced = map[string]bool{}, map[string]bool{}
	report, err := Repair(dir, dir+"-repaired")
	if err != nil {
		if !strings.Contains(err.Error(), "no user, network or history") {
			t.Fatal(err)
		}
		return placed, unplaced
	}
	if after := must(Check(dir + "-repaired")); len(after.Damage) > 0 {
		t.Errorf("the repair left %+v", after.Damage)
	}
	ids := map[string]bool{}
	note := func(in map[string]bool, id, line string) {
		if placed[line] || unplaced[line] {
			t.Fatalf("%q is doubled", line)
		}
		in[line], ids[id] = true, true
	}
	s := open(t, dir+"-repaired")
	defer s.Close()
	eachOwnLine(t, s, func(r Record) { note(placed, r.ID, r.Line) })
	file, _ := os.ReadFile(filepath.Join(s.dir, UnplacedFile))
	for line := range bytes.Lines(file) {
		var r unplacedRecord
		ok(t, json.Unmarshal(line, &r))
		note(unplaced, r.ID, r.Line)
	}
	for line, redaction := range f.redacted {
		if (placed[line] || unplaced[line]) && ids[redaction] {
			t.Errorf("%q is back", line)
		}
	}
	for _, d := range s.UntoldDamage() {
		if !slices.ContainsFunc(report.Damage, func(told Damage) bool { return told.row() == d.row() }) {
			t.Errorf("the report lacks %+v", d)
		}
	}
	if report.Records < len(placed) || report.Unplaced != len(unplaced) || len(placed) < len(f.lines) && len(report.Damage) == 0 {
		t.Errorf("%d are placed and %d unplaced, with the report %+v", len(placed), len(unplaced), report)
	}
	return placed, unplaced
}

// eachOwnLine fails on a line that is with the wrong user or in the wrong buffer.
func eachOwnLine(t *testing.T, s *Store, visit func(Record)) {
	t.Helper()
	for _, n := range must(s.Networks("")) {
		for _, b := range must(s.Log(n.ID)).Buffers(0) {
			records, _ := withoutMarks(everything(t, b.log, b.name))
			for _, r := range slices.DeleteFunc(records, func(r Record) bool { return r.Kind == Redacted }) {
				if words := strings.Fields(r.Line); words[0] != ":"+n.User || words[2] != b.name && !strings.HasPrefix(b.name, "recovered-") {
					t.Fatalf("%s has %q in %s", n.User, r.Line, b.name)
				}
				visit(r)
			}
		}
	}
}

func eachUsedFolder(t *testing.T, compact bool, test func(*testing.T, *usedFolder)) {
	t.Helper()
	for _, serverIDs := range []bool{false, true} {
		for _, buffers := range []int{3, 60} {
			t.Run(fmt.Sprintf("ids %v, %d buffers", serverIDs, buffers), func(t *testing.T) { test(t, newUsedFolder(t, serverIDs, compact, buffers)) })
		}
	}
}

// blocksOf returns the lines of each block, by its stored bytes, and the size of the database.
func (f *usedFolder) blocksOf(t *testing.T) (blocks map[string][]Record, size int) {
	t.Helper()
	blocks = map[string][]Record{}
	db, c := must(openBolt(filepath.Join(f.dir, fileName))), must(newCodec())
	ok(t, errors.Join(db.View(func(tx *bolt.Tx) error {
		size = int(tx.Size())
		(&treeWalk{value: func(_ bucketPath, key, stored []byte) {
			if b, records := c.identify(key, stored); b != nil {
				blocks[string(stored)] = records
			}
		}}).walk(rootOf(tx), nil)
		return nil
	}), db.Close()))
	return blocks, size
}

// withoutFreePages zeroes the pages that a file lists as free.
func withoutFreePages(file []byte) []byte {
	pages, size := boltpage.New(bytes.NewReader(file), int64(len(file))), os.Getpagesize()
	file = bytes.Clone(file)
	for at := 0; at < len(file); at += size {
		if pages.IsFree(boltpage.ID(at / size)) {
			clear(file[at:min(at+size, len(file))])
		}
	}
	return file
}

func TestShortFileCostsOnlyWhatItHeld(t *testing.T) {
	for _, compact := range []bool{false, true} {
		eachUsedFolder(t, compact, func(t *testing.T, f *usedFolder) {
			t.Helper()
			blocks, size := f.blocksOf(t)
			for _, percent := range []int{25, 60, 80, 97} {
				var inUse []byte
				placed, unplaced := f.repair(t, func(dir string) {
					changeFile(t, filepath.Join(dir, fileName), func(file []byte) []byte {
						inUse = withoutFreePages(file)[:size*percent/100]
						return file[:len(inUse)]
					})
				})
				for stored, records := range blocks {
					if i := slices.IndexFunc(records, func(r Record) bool { return f.lines[r.Line] && !placed[r.Line] && !unplaced[r.Line] }); i >= 0 && bytes.Contains(inUse, []byte(stored)) {
						t.Errorf("at %d%%, %q was readable and is lost", percent, records[i].Line)
					}
				}
				if compact && percent >= 60 && len(placed) < len(f.lines)/2 {
					t.Errorf("at %d%%, only %d lines are placed, though one network is whole", percent, len(placed))
				}
			}
		})
	}
}

func TestLostPageAboveTheBlocksCostsNoHistory(t *testing.T) {
	eachUsedFolder(t, false, func(t *testing.T, f *usedFolder) {
		t.Helper()
		pages := map[string]int{}
		db := must(openBolt(filepath.Join(f.dir, fileName)))
		ok(t, errors.Join(db.View(func(tx *bolt.Tx) error {
			pages["root"], pages["networks"], pages["full"] = int(rootOf(tx).Root()), int(tx.Bucket(networksBucket).Root()), int(tableOf(tx, 1, fullTable).Root())
			if blocks := tableOf(tx, 1, blocksTable); blocks.Stats().BranchPageN > 0 {
				pages["blocks"] = int(blocks.Root())
			}
			return nil
		}), db.Close()))
		for name, page := range pages {
			if placed, unplaced := f.repair(t, func(dir string) { clearPage(t, dir, page) }); page != 0 && len(placed) != len(f.lines) {
				t.Errorf("without the root of %s, %d of %d lines are placed and %d unplaced", name, len(placed), len(f.lines), len(unplaced))
			}
		}
	})
}

func TestRandomDamageNeverMisplacesOrRevivesALine(t *testing.T) {
	eachUsedFolder(t, false, func(t *testing.T, f *usedFolder) {
		t.Helper()
		eachSeed(t, 8, func(t *testing.T, random *rand.Rand) {
			t.Helper()
			f.repair(t, func(dir string) {
				for range 1 + random.IntN(4) {
					if sizeOf(filepath.Join(dir, fileName)) > 8*int64(os.Getpagesize()) {
						damagePages(t, dir, random, 200)
					}
				}
			})
		})
	})
}

func TestCheckRefusesWhatIsNoDatabase(t *testing.T) {
	for _, contents := range []string{"", "hello\n", strings.Repeat("hello\n", 5000)} {
		path := filepath.Join(t.TempDir(), "notes")
		ok(t, os.WriteFile(path, []byte(contents), 0o600))
		if _, err := Check(path); err == nil || !strings.Contains(err.Error(), "not a data folder or a backup") {
			t.Errorf("%d bytes gave %v", len(contents), err)
		}
	}
}
