package storage

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	// damageTable holds each Damage until its owner has been told.
	damageTable table = "damage"
	// asideTable holds the Damage and the bytes of each block that was set aside.
	asideTable table = "aside"

	// gapSource is the source of a gap mark, as of all that the bouncer says as a server.
	gapSource = "sluice.bouncer"
)

// A Part is a kind of stored thing that can be damaged.
type Part string

// The parts of a data folder.
const (
	// BlockPart is a block whose records are lost.
	BlockPart Part = "block"
	// IndexPart is something that can be worked out again from the records, so that none is lost.
	IndexPart   Part = "index"
	JournalPart Part = "journal"
	// UploadPart is a file that a user has shared.
	UploadPart Part = "upload"
	// DatabasePart is anything else in the database or in a backup, such as a page or a user.
	DatabasePart Part = "database"
)

// A Damage describes one damaged part of a data folder. A field is zero if it is not known.
type Damage struct {
	// ID is the same whenever this damage is found.
	ID            string
	Part          Part
	NetworkID     NetworkID
	User, Network string
	Buffer        string
	// Records is how many were lost, and From and To are the times of the first and the last.
	Records  int
	From, To Millis
	// Detail is for the administrator, and may name a file.
	Detail string
	// KeptFile is set by a check, if the damage is only in this copy of a journal file that has been recovered.
	KeptFile string
}

// Loss says what was lost, as in "12 lines from ... to ...".
func (d *Damage) Loss() string {
	lines := "some lines"
	if d.Records == 1 {
		lines = "1 line"
	} else if d.Records > 1 {
		lines = fmt.Sprintf("%d lines", d.Records)
	}
	from, to := d.From.Time().Format(time.DateTime), d.To.Time().Format(time.DateTime)
	switch {
	case d.To == 0:
		return lines
	case d.From == 0:
		return fmt.Sprintf("%s up to %s UTC", lines, to)
	case from == to:
		return fmt.Sprintf("%s at %s UTC", lines, to)
	default:
		return fmt.Sprintf("%s from %s to %s UTC", lines, from, to)
	}
}

// gapMark returns the record that stands in the buffer for what was lost.
func (d *Damage) gapMark() Record {
	text := "Messages are missing here: damage to the stored history cost "
	if d.Buffer == "" {
		text = "Messages may be missing from any buffer: damage to the stored history may have cost "
	}
	return Record{Time: d.To, Kind: Chat, ID: "gap-" + d.ID, Line: fmt.Sprintf(":%s NOTICE %s :%s%s", gapSource, d.markedBuffer(), text, d.Loss())}
}

// markedBuffer returns the buffer that the gap mark belongs in.
func (d *Damage) markedBuffer() string { return cmp.Or(d.Buffer, ServerBuffer) }

func (d *Damage) row() row { return row{d.NetworkID, damageTable, d.ID} }

func (d *Damage) encode() []byte {
	b := appendUints(appendStrings(nil, d.ID, string(d.Part), d.Buffer, d.Detail), uint64(d.Records))
	return binary.AppendVarint(binary.AppendVarint(b, int64(d.From)), int64(d.To))
}

func (d *decoder) damage(id NetworkID) Damage {
	return Damage{
		NetworkID: id, ID: d.string(), Part: Part(d.string()), Buffer: d.string(), Detail: d.string(),
		Records: int(d.uint()), From: Millis(d.int()), To: Millis(d.int()),
	}
}

// nameOwner fills in the user and the network, if their settings can be read.
func (d *Damage) nameOwner(tx *bolt.Tx) {
	_ = catchFaults(func() error {
		n, err := getNetwork(tx, d.NetworkID)
		d.User, d.Network = n.User, n.Name
		return err
	})
}

// damageReports holds the damage that a Store has come across.
type damageReports struct {
	found chan struct{}

	mu     sync.Mutex
	seen   map[row]bool
	untold map[row]Damage
}

func newDamageReports() *damageReports {
	return &damageReports{found: make(chan struct{}, 1), seen: map[row]bool{}, untold: map[row]Damage{}}
}

// add reports whether d is new.
func (r *damageReports) add(d Damage) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.seen[d.row()] {
		return false
	}
	r.seen[d.row()], r.untold[d.row()] = true, d
	signal(r.found)
	return true
}

// reportDamage saves d until its owner is told, which may be by a later process.
func (s *Store) reportDamage(d Damage) {
	if s.damage.add(d) && s.backlog.journal != nil {
		s.backlog.queue(d.row(), d.encode())
	}
}

// reportUnreadable reports a table of which some rows are lost.
func (s *Store) reportUnreadable(id NetworkID, t table) {
	s.reportDamage(Damage{ID: "rows-" + string(t), Part: DatabasePart, NetworkID: id, Detail: fmt.Sprintf("some of the network's saved %s cannot be read", t)})
}

func (s *Store) loadDamage() error {
	return s.scanAll(damageTable, func(r row, d *decoder) {
		if found := d.damage(r.network); d.err == nil {
			s.damage.add(found)
		}
	})
}

// DamageFound is signalled when [Store.UntoldDamage] has something new.
func (s *Store) DamageFound() <-chan struct{} { return s.damage.found }

// UntoldDamage returns the damage that reads, checkpoints and recovery have come
// across, in this process or an earlier one, except what was given to [Store.QueueDamageTold].
func (s *Store) UntoldDamage() []Damage {
	s.damage.mu.Lock()
	untold := slices.Collect(maps.Values(s.damage.untold))
	s.damage.mu.Unlock()
	slices.SortFunc(untold, func(a, b Damage) int { return cmp.Or(cmp.Compare(a.To, b.To), a.row().compare(b.row())) })
	_ = s.db.view(func(tx *bolt.Tx) error { // the damage is worth telling even without names
		for i := range untold {
			untold[i].nameOwner(tx)
		}
		return nil
	})
	return untold
}

// QueueDamageTold notes that the owner of d has been told of it.
func (s *Store) QueueDamageTold(d Damage) {
	s.damage.mu.Lock()
	delete(s.damage.untold, d.row())
	s.damage.mu.Unlock()
	s.backlog.queue(d.row(), nil)
}
