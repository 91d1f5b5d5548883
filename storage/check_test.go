package storage

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"
)

// A damageModel is a killed store with two users, and what each of their buffers holds.
type damageModel struct {
	dir     string
	records map[bufferName][]Record
	// blocks has the stored bytes of each block, and the records that they hold.
	blocks map[string][]Record
}

func newDamageModel(t testing.TB) *damageModel {
	t.Helper()
	s, al := withNetwork(t, t.TempDir())
	defer s.Close()
	ok(t, s.AddUser(User{Name: "bo"}))
	ids := []NetworkID{al, must(s.AddNetwork(Network{User: "bo", Name: "net"}, nil))}
	m := &damageModel{records: map[bufferName][]Record{}, blocks: map[string][]Record{}}
	sizes := map[string]int{"#busy": 800, "#some": 40, "cy": 2}
	for _, id := range ids {
		for name, size := range sizes {
			for i := range size {
				must(s.Log(id)).Append(chat(Millis(1000+i), "", fmt.Sprint(id, name, " ", noise(i))), name)
			}
		}
	}
	must(func() (int64, error) { _, size, err := s.Compact(); return size, err }()) // so that no free page has a copy of a block
	for _, id := range ids {
		for _, name := range []string{"#busy", "#some", "cy"} {
			l := must(s.Log(id))
			appendLines(l, name, 1000, 1010)
			m.records[bufferName{id, name}] = everything(t, l, name)
			ok(t, l.Buffer(name).view(func(v *view) error {
				return v.walk(Start, End, false, func(key []byte, b *block) (bool, error) {
					m.blocks[string(v.blobs.resolve(v.blocks.Get(key)))] = must(b.open(nil))
					return true, nil
				})
			}))
		}
	}
	m.dir = killed(t, s)
	return m
}

func (m *damageModel) copy(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "data")
	ok(t, os.CopyFS(dir, os.DirFS(m.dir)))
	return dir
}

// compare returns the records that a store lacks, and fails if it has a wrong one.
func (m *damageModel) compare(t *testing.T, s *Store) (lost map[bufferName][]Record, marks int) {
	t.Helper()
	lost = map[bufferName][]Record{}
	for name, want := range m.records {
		var got []Record
		if l, err := s.Log(name.network); err == nil {
			got = everything(t, l, name.folded)
		}
		got, n := withoutMarks(got)
		marks += n
		for _, r := range want {
			if len(got) > 0 && got[0] == r {
				got = got[1:]
			} else {
				lost[name] = append(lost[name], r)
			}
		}
		if len(got) > 0 {
			t.Fatalf("%v has the wrong record %+v", name, got[0])
		}
	}
	return lost, marks
}

// accountsFor reports whether some damage names the network of r, and its buffer and time or none.
func accountsFor(damage []Damage, name bufferName, r Record) bool {
	return slices.ContainsFunc(damage, func(d Damage) bool {
		inBlock := d.Part == BlockPart && d.Buffer == name.folded && d.From <= r.Time && r.Time <= d.To
		return d.NetworkID == name.network && d.User != "" && (inBlock || d.Part == JournalPart)
	})
}

// flipBits damages two blocks and a journal entry, and returns the lines that they held.
func (m *damageModel) flipBits(t *testing.T, dir string, random *rand.Rand) map[string]bool {
	t.Helper()
	held := map[string]bool{}
	changeFile(t, filepath.Join(dir, fileName), func(file []byte) []byte {
		var places [][2]int
		for stored := range m.blocks {
			places = append(places, [2]int{bytes.Index(file, []byte(stored)), len(stored)})
		}
		slices.SortFunc(places, func(a, b [2]int) int { return a[0] - b[0] })
		for _, i := range random.Perm(len(places))[:2] {
			stored := file[places[i][0]:][:places[i][1]]
			for _, r := range m.blocks[string(stored)] {
				held[r.Line+r.ID] = true
			}
			stored[random.IntN(len(stored))] ^= 1 << random.IntN(8)
		}
		return file
	})
	changeFile(t, must(filepath.Glob(filepath.Join(dir, journalPrefix+"*")))[0], func(file []byte) []byte {
		at := random.IntN(len(file))
		splitJournal(file, func(offset int, entry []byte) {
			if d := (decoder{rest: entry[2:]}); offset <= at && at < offset+frameSize+len(entry) {
				r := d.recordEntry()
				held[r.Line+r.ID] = true
			}
		}, nil)
		file[at] ^= 1 << random.IntN(8)
		return file
	})
	return held
}

func eachSeed(t *testing.T, seeds uint64, test func(*testing.T, *rand.Rand)) {
	t.Helper()
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func TestRandomDamageCostsOnlyWhatItHitAndIsReported(t *testing.T) {
	m := newDamageModel(t)
	eachSeed(t, 25, func(t *testing.T, random *rand.Rand) {
		t.Helper()
		dir := m.copy(t)
		held := m.flipBits(t, dir, random)
		repaired, restored := dir+"-repaired", t.TempDir()
		checked := must(Repair(dir, repaired))
		if after := must(Check(repaired)); len(after.Damage) > 0 {
			t.Errorf("the repair left %+v", after.Damage)
		}
		s := open(t, dir)
		ok(t, errors.Join(Restore(restored, bytes.NewReader(backupOf(t, s))), s.Close()))
		for _, dir := range []string{dir, repaired, restored} {
			s := open(t, dir)
			lost, marks := m.compare(t, s)
			untold := s.UntoldDamage()
			for name, records := range lost {
				for _, r := range records {
					if !held[r.Line+r.ID] || !accountsFor(untold, name, r) || !accountsFor(checked.Damage, name, r) {
						t.Fatalf("%s lost %+v; the store reports %+v, and the check %+v", dir, r, untold, checked.Damage)
					}
				}
			}
			if gaps := slices.DeleteFunc(untold, func(d Damage) bool { return d.Part == IndexPart || d.Buffer == "" }); marks != len(gaps) {
				t.Errorf("%s has %d marks for %+v", dir, marks, gaps)
			}
			ok(t, errors.Join(s.writer.checkpoint(), s.Close()))
		}
	})
}

// damagePages cuts the database short, zeroes a page or flips a bit in its first headerBytes, and returns the file.
func damagePages(t *testing.T, dir string, random *rand.Rand, headerBytes int) (damaged []byte) {
	t.Helper()
	changeFile(t, filepath.Join(dir, fileName), func(file []byte) []byte {
		size := os.Getpagesize()
		at := size * (2 + random.IntN(len(bytes.TrimRight(file, "\x00"))/size-1))
		switch random.IntN(3) {
		case 0:
			file = file[:at]
		case 1:
			clear(file[at:][:size])
		default:
			file[at+random.IntN(headerBytes)] ^= 1 << random.IntN(8)
		}
		damaged = file
		return file
	})
	return damaged
}

func TestRandomDamageToPagesIsReportedAndRepaired(t *testing.T) {
	m := newDamageModel(t)
	eachSeed(t, 40, func(t *testing.T, random *rand.Rand) {
		t.Helper()
		dir := m.copy(t)
		damaged := damagePages(t, dir, random, 16)
		checked, err := Repair(dir, dir+"-repaired")
		if !bytes.Equal(must(os.ReadFile(filepath.Join(dir, fileName))), damaged) {
			t.Error("the original has changed")
		}
		if err != nil {
			if checked.Networks > 0 || len(checked.Damage) == 0 {
				t.Fatal(err)
			}
			return
		}
		if after := must(Check(dir + "-repaired")); len(after.Damage) > 0 {
			t.Errorf("the repair left %+v", after.Damage)
		}
		s := open(t, dir+"-repaired")
		defer s.Close()
		if lost, _ := m.compare(t, s); len(lost) > 0 && len(checked.Damage) == 0 {
			t.Errorf("%d buffers lost records in silence", len(lost))
		}
	})
}

func TestRepairFindsMisplacedBlocks(t *testing.T) {
	m := newDamageModel(t)
	for name, change := range map[string]func(blocks *bolt.Bucket, key, value []byte) error{
		"entry gone": func(b *bolt.Bucket, key, _ []byte) error { return b.Delete(key) },
		"reference":  func(b *bolt.Bucket, key, value []byte) error { value[9] ^= 1; return b.Put(key, value) },
		"key": func(b *bolt.Bucket, key, value []byte) error {
			return errors.Join(b.Delete(key), b.Put(append(key[:19:19], key[19]^1), value))
		},
	} {
		dir := m.copy(t)
		db := must(openBolt(filepath.Join(dir, fileName)))
		ok(t, errors.Join(db.Update(func(tx *bolt.Tx) error {
			cursor := tableOf(tx, 1, blocksTable).Cursor()
			key, value := cursor.First()
			for value[0] != 0 {
				key, value = cursor.Next()
			}
			return change(cursor.Bucket(), bytes.Clone(key), bytes.Clone(value))
		}), db.Close()))
		checked := must(Repair(dir, dir+"-repaired"))
		s := open(t, dir+"-repaired")
		if lost, marks := m.compare(t, s); len(lost) > 0 || marks > 0 || len(checked.Damage) == 0 {
			t.Errorf("%s: %d buffers lost records, with %d marks and the report %+v", name, len(lost), marks, checked.Damage)
		}
		if played := must(must(s.Log(1)).Arrivals(Span{0, math.MaxUint64})); len(played) != 872 {
			t.Errorf("%s: %d records are played", name, len(played))
		}
		ok(t, s.Close())
	}
}

func TestEarlierFormatsPassTheCheck(t *testing.T) {
	for _, path := range []string{"format1/data", "format1/backup", "format2/data", "format2/backup"} {
		if r := must(Check("../tests/testdata/" + path)); len(r.Damage) > 0 || r.Records == 0 {
			t.Errorf("%s: %+v", path, r)
		}
	}
}

func TestBackupThatRestoreWouldRefuseFails(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	defer s.Close()
	appendLines(must(s.Log(id)), "#go", 0, 10)
	ok(t, s.writer.checkpoint())
	ok(t, s.db.update(func(tx *bolt.Tx) error {
		return networkBucket(tx, id).Put(settingsKey, []byte(`{"user":"al","name":"net"|`))
	}))
	var backup bytes.Buffer
	if err := s.Backup(&backup); err == nil || !strings.Contains(err.Error(), "check --repair") || backup.Len() > 0 {
		t.Errorf("wrote %d bytes, with the error %v", backup.Len(), err)
	}
	into := filepath.Join(t.TempDir(), "repaired")
	must(Repair(killed(t, s), into))
	repaired := open(t, into)
	defer repaired.Close()
	if networks := must(repaired.Networks("al")); len(networks) != 1 || len(everything(t, must(repaired.Log(id)), "#go")) != 10 {
		t.Errorf("the repair kept %+v", networks)
	}
}

func TestDamagedBackupIsReportedAndRepaired(t *testing.T) {
	m := newDamageModel(t)
	s := open(t, m.copy(t))
	backup := backupOf(t, s)
	ok(t, s.Close())
	path := filepath.Join(t.TempDir(), "backup")
	ok(t, os.WriteFile(path, backup[:len(backup)-trailerSize-5], 0o600))
	checked := must(Repair(path, path+"-repaired"))
	s = open(t, path+"-repaired")
	defer s.Close()
	if lost, _ := m.compare(t, s); len(lost) != 1 || len(checked.Damage) != 1 {
		t.Errorf("%d buffers lost records, with the report %+v", len(lost), checked.Damage)
	}
}

func TestStalledBackupAndCompactionHoldUpNobodyElse(t *testing.T) {
	s, _ := withNetwork(t, t.TempDir())
	defer s.Close()
	r, w := io.Pipe()
	go func() { w.CloseWithError(s.Backup(w)) }()
	first := must(io.ReadAll(io.LimitReader(r, 1)))
	_, _, err := s.Compact()
	ok(t, errors.Join(err, s.AddUser(User{Name: "bo"})))
	must(s.User("bo"))
	ok(t, Restore(t.TempDir(), io.MultiReader(bytes.NewReader(first), r)))
}
