package storage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

const (
	// A second copy of a record may differ from the first in time by idSlack,
	// or without an id by lineSlack: some servers keep history to the second.
	idTolerance   Millis = 10 * 60_000
	lineTolerance Millis = 1000
	// Some programs log to the minute.
	minuteTolerance Millis = 60_000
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
	s := newDeduper(l, records)
	if b := l.Buffer(name); b != nil && len(records) > 0 {
		if err := b.view(s.findCandidates); err != nil {
			return nil, err
		}
	}
	seen := s.findDuplicates()
	fresh := records[:0]
	for i := range records {
		if !seen[i] {
			fresh = append(fresh, records[i])
		}
	}
	return fresh, nil
}

// A deduper compares offered records with stored ones. Its maps have keys only for what is offered.
type deduper struct {
	log                 *Log
	incoming            []incomingRecord
	ids                 map[string]bool
	lines, fingerprints map[string][]*candidate
}

type incomingRecord struct {
	*Record
	timestamp
	index       int
	fingerprint string
}

// A candidate is a stored record that an offered one may be a copy of.
type candidate struct {
	timestamp
	madeUpID, paired bool
}

// A timestamp is a record's time, and what decides how exact that is.
type timestamp struct {
	time     Millis
	imported bool
}

func (s timestamp) tolerance() Millis {
	if s.imported && s.time%minuteTolerance == 0 {
		return minuteTolerance
	}
	return lineTolerance
}

func (s timestamp) near(other timestamp) bool {
	return max(s.time-other.time, other.time-s.time) <= max(s.tolerance(), other.tolerance())
}

// compare puts first the stamp that goes out of reach first. Pairing in that order leaves the fewest unpaired.
func (s timestamp) compare(other timestamp) int {
	return cmp.Compare(s.time+s.tolerance(), other.time+other.tolerance())
}

func newDeduper(l *Log, records []Record) *deduper {
	s := &deduper{log: l, ids: map[string]bool{}, lines: map[string][]*candidate{}, fingerprints: map[string][]*candidate{}}
	for i := range records {
		r := &records[i]
		o := incomingRecord{r, timestamp{r.Time, r.Imported || !r.Backfilled}, i, r.fingerprint()}
		s.incoming, s.lines[r.Line], s.fingerprints[o.fingerprint] = append(s.incoming, o), nil, nil
		if r.ID != "" {
			s.ids[r.ID] = false
		}
	}
	return s
}

// findCandidates notes the stored records that may be the same as any that is offered.
func (s *deduper) findCandidates(v *view) error {
	var hashes []uint64
	for id := range s.ids {
		hashes = append(hashes, hashID(id))
	}
	first, last := End.Time, Start.Time
	for _, o := range s.incoming {
		first, last = min(first, o.time), max(last, o.time)
	}
	from, to := first-minuteTolerance, last+minuteTolerance
	s.addCandidates(v.tail, from, to)
	var opened []Record
	return v.walk(StartOf(first-idTolerance), EndOf(last+idTolerance), false, func(key []byte, b *block) (_ bool, err error) {
		if b.first <= to && sortKeyOf(key).Time >= from || slices.ContainsFunc(hashes, func(hash uint64) bool { return b.ids.mayHold(hash, idProbes) }) {
			opened, err = b.open(opened)
			s.addCandidates(opened, from, to)
		}
		return true, err
	})
}

// addCandidates looks for ids among all of stored, and for twins between two times.
func (s *deduper) addCandidates(stored []Record, from, to Millis) {
	for i := range stored {
		r := &stored[i]
		if _, wanted := s.ids[r.ID]; wanted {
			s.ids[r.ID] = true
			continue
		}
		if r.Time < from || r.Time > to || r.Kind == Redacted {
			continue
		}
		t := &candidate{timestamp: timestamp{r.Time, r.Imported}, madeUpID: r.ID == s.log.idFor(r.Seq)}
		if candidates, wanted := s.lines[r.Line]; wanted {
			s.lines[r.Line] = append(candidates, t)
		}
		gist := r.fingerprint()
		if candidates, wanted := s.fingerprints[gist]; wanted {
			s.fingerprints[gist] = append(candidates, t)
		}
	}
}

// findDuplicates reports, by index, which of the offered records are copies.
func (s *deduper) findDuplicates() []bool {
	seen := make([]bool, len(s.incoming))
	for i, o := range s.incoming {
		if o.ID != "" {
			seen[i], s.ids[o.ID] = s.ids[o.ID], true
		}
	}
	slices.SortStableFunc(s.incoming, func(a, b incomingRecord) int { return a.compare(b.timestamp) })
	for _, o := range s.incoming {
		seen[o.index] = seen[o.index] ||
			o.pair(s.lines[o.Line], func(t *candidate) bool { return o.ID == "" || !o.imported && t.madeUpID }) ||
			o.pair(s.fingerprints[o.fingerprint], func(t *candidate) bool { return o.imported != t.imported })
	}
	return seen
}

// pair pairs o with a free twin that is near it and fits, if there is one.
func (o incomingRecord) pair(candidates []*candidate, fits func(*candidate) bool) bool {
	var best *candidate
	for _, t := range candidates {
		if !t.paired && o.near(t.timestamp) && fits(t) && (best == nil || t.compare(best.timestamp) < 0) {
			best = t
		}
	}
	if best != nil {
		best.paired = true
	}
	return best != nil
}

// fingerprint returns what every program's log keeps of r: its nick, its command and
// its text without formatting. The target is left out, since a log of a private
// conversation does not say what our nick was.
func (r *Record) fingerprint() string {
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
	if _, isAction := wire.ParseAction(text); isAction {
		m.Command = "ACTION"
	}
	return ircstate.ASCII.Fold(r.Nick()) + " " + m.Command + " " + strings.TrimSpace(displayed(text))
}
