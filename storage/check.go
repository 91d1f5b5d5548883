package storage

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	bolt "go.etcd.io/bbolt"

	"example.com/sluice/ircstate"
)

// A Report is what a check has found.
type Report struct {
	// Users, Networks and Records count what can be read in the database, without the journal.
	// A record that is in several buffers counts for each.
	Users, Networks, Records int
	Damage                   []Damage
	// Salvaged counts those of Records that a repair has found outside the
	// tree of pages. Unplaced counts those whose owner it could not tell, which are in [UnplacedFile].
	Salvaged, Unplaced int
}

func (r *Report) addProblem(id NetworkID, format string, args ...any) {
	r.Damage = append(r.Damage, Damage{Part: DatabasePart, NetworkID: id, Detail: fmt.Sprintf(format, args...)})
}

// Check reads all of a data folder or a backup, and changes nothing. Damage is in the report, and is
// not an error. The error is [ErrLocked] for a folder that is open, which [Store.Check] is for.
func Check(path string) (Report, error) {
	src, err := openSource(path)
	if err != nil {
		return Report{}, err
	}
	defer src.close()
	return src.check()
}

func (src *source) check() (r Report, err error) {
	for _, problem := range src.problems {
		r.addProblem(0, "%s", problem)
	}
	if src.db == nil {
		return r, nil
	}
	c, err := newCodec()
	if err != nil {
		return r, err
	}
	err = src.db.View(func(tx *bolt.Tx) error {
		if r.checkPages(tx); len(r.Damage) == 0 {
			if err := checkPageUse(src.db.Path()); err != nil {
				r.Damage = append(r.Damage, Damage{Part: IndexPart, Detail: "the database's record of its pages is wrong: " + err.Error()})
			}
		}
		r.checkContents(tx, c, slices.Concat(src.journals, src.kept))
		r.checkUploads(src.uploads, readableUploads(tx), func(Upload) bool { return false })
		return nil
	})
	return r, err
}

// Check is [Check] for a folder that is open. It leaves out the list of free pages and
// the current journal, which change meanwhile and which this process has in memory.
func (s *Store) Check() (r Report, err error) {
	kept, err := keptJournals(s.dir)
	if err != nil {
		return r, err
	}
	var uploads []Upload
	err = s.db.longView(func() {}, func(tx *bolt.Tx) error {
		r.checkPages(tx)
		r.checkContents(tx, s.codec, kept)
		uploads = readableUploads(tx)
		return nil
	})
	r.checkUploads(uploadsIn(s.dir), uploads, func(up Upload) bool {
		_, found, err := NewUploads(s).table.Get(up.User, up.ID)
		return !found && err == nil
	})
	for _, d := range r.Damage {
		if d.Part == BlockPart && d.Detail != setAsideDetail {
			s.reportDamage(d)
		}
	}
	return r, err
}

// checkPages finds the parts of the database that cannot be reached.
func (r *Report) checkPages(tx *bolt.Tx) {
	var w treeWalk
	w.walk(rootOf(tx), nil)
	for _, path := range w.incomplete {
		var id NetworkID
		names := []string{fileName}
		for i, name := range path {
			if i == 1 && len(name) == 8 && names[1] == string(networksBucket) {
				id = NetworkID(binary.BigEndian.Uint64(name))
				names = append(names, strconv.FormatUint(uint64(id), 10))
			} else if i <= 2 {
				names = append(names, string(name))
			}
		}
		r.addProblem(id, "part of %s cannot be read", strings.Join(names, "/"))
	}
	if len(w.incomplete) > 0 {
		return
	}
	root := rootOf(tx)
	if meta := root.Bucket(metaBucket); meta == nil || root.Bucket(usersBucket) == nil || root.Bucket(networksBucket) == nil {
		r.addProblem(0, "it lacks the tables of a Sluice database")
	} else if _, err := strconv.Atoi(string(meta.Get(versionKey))); err != nil {
		r.addProblem(0, "the number of its format cannot be read")
	}
}

// eachNetwork calls visit with each network that can be reached.
func eachNetwork(tx *bolt.Tx, visit func(id NetworkID, network *bolt.Bucket)) {
	networks := readableBucket(rootOf(tx), networksBucket)
	eachReadable(networks, func(key, _ []byte) {
		if network := readableBucket(networks, key); network != nil && len(key) == 8 {
			visit(NetworkID(binary.BigEndian.Uint64(key)), network)
		}
	})
}

func validUser(name, value []byte) bool {
	var u User
	return json.Unmarshal(value, &u) == nil && u.Name == string(name)
}

func validSettings(tx *bolt.Tx, id NetworkID) bool {
	return catchFaults(func() error { _, err := getNetwork(tx, id); return err }) == nil
}

// parseBuffer reads an entry of the buffers table, and returns nil if it is damaged.
func parseBuffer(key, value []byte) *Buffer {
	d := decoder{rest: value}
	if sum := d.summary(); d.err == nil && len(key) == 4 {
		return &Buffer{id: binary.BigEndian.Uint32(key), name: string(d.rest), summary: sum}
	}
	return nil
}

// checkEssentials finds damage to what opening a folder or a log must read.
func (r *Report) checkEssentials(tx *bolt.Tx) {
	eachReadable(readableBucket(rootOf(tx), usersBucket), func(name, value []byte) {
		if validUser(name, value) {
			r.Users++
		} else {
			r.addProblem(0, "the user %q cannot be read; after a repair, 'sluice user add' gives them their networks back", name)
		}
	})
	eachNetwork(tx, func(id NetworkID, network *bolt.Bucket) {
		if validSettings(tx, id) {
			r.Networks++
		} else {
			r.addProblem(id, "the settings of network %d cannot be read", id)
		}
		eachReadable(readableBucket(network, []byte(buffersTable)), func(key, value []byte) {
			if parseBuffer(key, value) == nil {
				r.addProblem(id, "the name of a buffer cannot be read")
			}
		})
	})
}

// checkRestorable is the one test of a database that both a backup and a restore make.
// A damaged block passes, since a store works around it.
func checkRestorable(tx *bolt.Tx) error {
	if err := checkLength(tx); err != nil {
		return err
	}
	var r Report
	if r.checkPages(tx); len(r.Damage) == 0 {
		r.checkEssentials(tx)
	}
	if len(r.Damage) > 0 {
		return fileError("the database is damaged: " + r.Damage[0].Detail)
	}
	return nil
}

// A bufferName identifies a buffer among those of all networks.
type bufferName struct {
	network NetworkID
	folded  string
}

func nameOf(id NetworkID, name string) bufferName { return bufferName{id, ircstate.ASCII.Fold(name)} }

func (r *Report) checkContents(tx *bolt.Tx, c codec, journals []journalFile) {
	r.checkEssentials(tx)
	r.checkUserTables(tx)
	buffers := map[bufferName]bool{}
	eachNetwork(tx, func(id NetworkID, network *bolt.Bucket) {
		h := surveyHistory(c, id, network)
		r.Records, r.Damage = r.Records+h.records, append(r.Damage, h.damage()...)
		for _, b := range h.buffers {
			buffers[nameOf(id, b.name)] = true
		}
		eachReadable(readableBucket(network, []byte(asideTable)), func(_, value []byte) {
			d := decoder{rest: value}
			if aside := d.damage(id); d.err == nil {
				aside.Detail = setAsideDetail
				r.Damage = append(r.Damage, aside)
			}
		})
	})
	r.checkJournals(journals, buffers)
	for i := range r.Damage {
		r.Damage[i].nameOwner(tx)
	}
}

const setAsideDetail = "a block was set aside"

// checkJournals adds to buffers those that only the journals have.
func (r *Report) checkJournals(journals []journalFile, buffers map[bufferName]bool) {
	var losses []journalLoss
	// A file has two names from its recovery until the next checkpoint. The first one counts.
	keptAs := map[string]string{}
	for _, f := range journals {
		if _, checked := keptAs[f.name]; checked {
			continue
		}
		keptAs[f.name] = f.keptAs
		lost, _ := readJournal(f.name, f.contents, func(entry []byte) error {
			d := decoder{rest: entry}
			if kind, network := d.uint(), NetworkID(d.uint()); kind == recordEntry {
				for d.recordEntry(); d.more(); {
					buffers[nameOf(network, d.string())] = true
				}
			}
			return d.err
		})
		losses = append(losses, lost...)
	}
	for i := range losses {
		for _, d := range losses[i].describe(func(id NetworkID, name string) bool { return buffers[nameOf(id, name)] }) {
			d.KeptFile = keptAs[losses[i].file]
			r.Damage = append(r.Damage, d)
		}
	}
}
