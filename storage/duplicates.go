package storage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
)

const (
	// A second copy of a record may differ from the first in time by idSlack,
	// or without an id by lineSlack: some servers keep history to the second.
	idSlack   Millis = 10 * 60_000
	lineSlack Millis = 1000
	// Some programs log to the minute.
	minuteSlack Millis = 60_000
)

// Dedupe returns those of records that the named buffer does not hold, reusing
// their slice. Each is either Late, or is taken to be imported.
//
// A record is known by its id. Failing that, it is known by its time and
//   - its line, if it has no id, or is late and the stored one came without an id;
//   - its nick, command and text, if just one of the two is imported.
//
// Each stored record accounts for only one of records, so that a real repeat is kept.
func (l *Log) Dedupe(name string, records []Record) ([]Record, error) {
	s := newSieve(l, records)
	if b := l.Buffer(name); b != nil && len(records) > 0 {
		if err := b.view(s.gather); err != nil {
			return nil, err
		}
	}
	seen := s.sift()
	unseen := records[:0]
	for i := range records {
		if !seen[i] {
			unseen = append(unseen, records[i])
		}
	}
	return unseen, nil
}

// A sieve compares offered records with stored ones. Its maps have keys only for what is offered.
type sieve struct {
	log          *Log
	offered      []offer
	ids          map[string]bool
	lines, gists map[string][]*twin
}

type offer struct {
	*Record
	stamp
	index int
	gist  string
}

// A twin is a stored record that an offered one may be a copy of.
type twin struct {
	stamp
	madeUpID, taken bool
}

// A stamp is a record's time, and what decides how exact that is.
type stamp struct {
	time     Millis
	imported bool
}

func (s stamp) slack() Millis {
	if s.imported && s.time%minuteSlack == 0 {
		return minuteSlack
	}
	return lineSlack
}

func (s stamp) near(other stamp) bool {
	return max(s.time-other.time, other.time-s.time) <= max(s.slack(), other.slack())
}

// compare puts first the stamp that goes out of reach first. Pairing in that order leaves the fewest unpaired.
func (s stamp) compare(other stamp) int {
	return cmp.Compare(s.time+s.slack(), other.time+other.slack())
}

func newSieve(l *Log, records []Record) *sieve {
	s := &sieve{log: l, ids: map[string]bool{}, lines: map[string][]*twin{}, gists: map[string][]*twin{}}
	for i := range records {
		r := &records[i]
		o := offer{r, stamp{r.Time, r.Imported || !r.Backfilled}, i, r.gist()}
		s.offered, s.lines[r.Line], s.gists[o.gist] = append(s.offered, o), nil, nil
		if r.ID != "" {
			s.ids[r.ID] = false
		}
	}
	return s
}

// gather notes the stored records that may be the same as any that is offered.
func (s *sieve) gather(v *view) error {
	var hashes []uint64
	for id := range s.ids {
		hashes = append(hashes, hashID(id))
	}
	first, last := End.Time, Start.Time
	for _, o := range s.offered {
		first, last = min(first, o.time), max(last, o.time)
	}
	from, to := first-minuteSlack, last+minuteSlack
	s.note(v.tail, from, to)
	var opened []Record
	return v.walk(StartOf(first-idSlack), EndOf(last+idSlack), false, func(key []byte, b *block) (_ bool, err error) {
		if b.first <= to && placeOf(key).Time >= from || slices.ContainsFunc(hashes, func(hash uint64) bool { return b.ids.mayHold(hash, idProbes) }) {
			opened, err = b.open(opened)
			s.note(opened, from, to)
		}
		return true, err
	})
}

// note looks for ids among all of stored, and for twins between two times.
func (s *sieve) note(stored []Record, from, to Millis) {
	for i := range stored {
		r := &stored[i]
		if _, wanted := s.ids[r.ID]; wanted {
			s.ids[r.ID] = true
			continue
		}
		if r.Time < from || r.Time > to || r.Kind == Redacted {
			continue
		}
		t := &twin{stamp: stamp{r.Time, r.Imported}, madeUpID: r.ID == s.log.idFor(r.Seq)}
		if twins, wanted := s.lines[r.Line]; wanted {
			s.lines[r.Line] = append(twins, t)
		}
		gist := r.gist()
		if twins, wanted := s.gists[gist]; wanted {
			s.gists[gist] = append(twins, t)
		}
	}
}

// sift reports, by index, which of the offered records are copies.
func (s *sieve) sift() []bool {
	seen := make([]bool, len(s.offered))
	for i, o := range s.offered {
		if o.ID != "" {
			seen[i], s.ids[o.ID] = s.ids[o.ID], true
		}
	}
	slices.SortStableFunc(s.offered, func(a, b offer) int { return a.compare(b.stamp) })
	for _, o := range s.offered {
		seen[o.index] = seen[o.index] ||
			o.take(s.lines[o.Line], func(t *twin) bool { return o.ID == "" || !o.imported && t.madeUpID }) ||
			o.take(s.gists[o.gist], func(t *twin) bool { return o.imported != t.imported })
	}
	return seen
}

// take pairs o with a free twin that is near it and fits, if there is one.
func (o offer) take(twins []*twin, fits func(*twin) bool) bool {
	var best *twin
	for _, t := range twins {
		if !t.taken && o.near(t.stamp) && fits(t) && (best == nil || t.compare(best.stamp) < 0) {
			best = t
		}
	}
	if best != nil {
		best.taken = true
	}
	return best != nil
}

// gist returns what every program's log keeps of r: its nick, its command and
// its text without formatting. The target is left out, since a log of a private
// conversation does not say what our nick was.
func (r *Record) gist() string {
	m, err := ircmsg.ParseLine(r.Line)
	if err != nil {
		return r.Line
	}
	switch m.Command {
	case "QUIT", "NICK":
	case "JOIN":
		m.Params = nil
	default:
		m.Params = m.Params[min(1, len(m.Params)):]
	}
	text := strings.Join(m.Params, " ")
	if strings.HasPrefix(text, actionPrefix) {
		m.Command = "ACTION"
	}
	return ircstate.ASCII.Fold(r.Nick()) + " " + m.Command + " " + strings.TrimSpace(displayed(text))
}
