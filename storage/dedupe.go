package storage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

const (
	// Two copies of a record may differ in time by idTolerance, or without an id by lineTolerance:
	// some servers keep history to the second.
	idTolerance   Millis = 10 * 60_000
	lineTolerance Millis = 1000
	// A live record may be stored up to orderTolerance later than its server said, to keep it in order of arrival.
	orderTolerance Millis = 5000
	// Some programs log to the minute.
	minuteTolerance Millis = 60_000
	// latestByID is how many of a buffer's latest records are matched by id whatever their times.
	latestByID = 1000
)

// Dedupe returns those of records that the named buffer does not hold, reusing
// their slice. A record that is not Backfilled is treated as imported.
//
// A record is matched by its id. Failing that, it is matched by its time and
//   - its line, if it has no id, or is backfilled and the stored one came without an id;
//   - its nick, command and text, if just one of the two is imported.
//
// Each stored record matches only one of records, so that a real repeat is kept.
func (l *Log) Dedupe(name string, records []Record) ([]Record, error) {
	return l.DedupeReplay(name, records, nil)
}

// A Replay is what a server repeats of a channel after a JOIN. It holds each
// message once, so one of its messages is never a copy of another.
type Replay struct {
	// Through is the last record that arrived before the replay began.
	Through Seq
	// paired holds the stored records that have already matched one of its messages.
	paired map[Seq]bool
}

// DedupeReplay is [Log.Dedupe] for the next part of replay, unless that is nil.
// Only one goroutine at a time may use a Replay. After an error, records is unchanged.
func (l *Log) DedupeReplay(name string, records []Record, replay *Replay) ([]Record, error) {
	d := newDeduper(l, records)
	d.replay = replay
	if b := l.Buffer(name); b != nil && len(records) > 0 {
		if err := b.view(d.findCandidates); err != nil {
			return nil, err
		}
	}
	seen := d.findDuplicates()
	if err := l.markForgotten(name, records, seen); err != nil {
		return nil, err
	}
	fresh := records[:0]
	for i := range records {
		if !seen[i] {
			fresh = append(fresh, records[i])
		}
	}
	return fresh, nil
}

// A deduper finds which incoming records are already stored. Its maps have keys only for the incoming records.
type deduper struct {
	log *Log
	// allByID is set if every incoming record is from the server and has an id.
	allByID             bool
	replay              *Replay // nil for any other records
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

// A candidate is a stored record that an incoming one may be a copy of.
type candidate struct {
	timestamp
	seq              Seq
	madeUpID, paired bool
}

// A timestamp is a record's time, and whether it is imported, which decides how exact the time is.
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

// near reports whether other, a stored time, can be that of the same message.
func (s timestamp) near(other timestamp) bool {
	if !s.imported && !other.imported && other.time > s.time && other.time-s.time <= orderTolerance {
		return true
	}
	return max(s.time-other.time, other.time-s.time) <= max(s.tolerance(), other.tolerance())
}

// compare orders timestamps by the end of their tolerance. Pairing in that order leaves the fewest unpaired.
func (s timestamp) compare(other timestamp) int {
	return cmp.Compare(s.time+s.tolerance(), other.time+other.tolerance())
}

func newDeduper(l *Log, records []Record) *deduper {
	d := &deduper{log: l, allByID: true, ids: map[string]bool{}, lines: map[string][]*candidate{}, fingerprints: map[string][]*candidate{}}
	for i := range records {
		r := &records[i]
		in := incomingRecord{r, timestamp{r.Time, r.Imported || !r.Backfilled}, i, r.fingerprint()}
		d.incoming, d.lines[r.Line], d.fingerprints[in.fingerprint] = append(d.incoming, in), nil, nil
		d.allByID = d.allByID && r.ID != "" && !in.imported
		if r.ID != "" {
			d.ids[r.ID] = false
		}
	}
	return d
}

// findCandidates reads the stored records that may be the same as an incoming one.
func (d *deduper) findCandidates(v *view) error {
	search := newIDSearch(slices.Collect(maps.Keys(d.ids)), func(r *Record) { d.ids[r.ID] = true })
	search.skip = d.isOfReplay
	first, last := End.Time, Start.Time
	for _, in := range d.incoming {
		first, last = min(first, in.time), max(last, in.time)
	}
	from, to := first-minuteTolerance, last+minuteTolerance
	search.take(v.tail)
	d.addCandidates(v.tail, from, to)
	var opened []Record
	if err := v.walk(StartOf(from), EndOf(to), false, func(_ []byte, b *block) (_ bool, err error) {
		// A server that gives ids with its history gave them with what we fetched earlier too.
		if onlyByID := d.allByID && b.Backfilled == b.count; !onlyByID && !d.isOfReplay(&b.header) {
			opened, err = b.open(opened)
			search.take(opened)
			d.addCandidates(opened, from, to)
		}
		return true, err
	}); err != nil || search.done() {
		return err
	}
	near := keyRange{StartOf(first - idTolerance), EndOf(last + idTolerance)}
	// A live record may be stored under another time than the server gave it.
	latest, err := v.latest(latestByID)
	if err != nil {
		return err
	}
	if err := v.findIDs(search, near); err != nil {
		return err
	}
	if err := v.findIDs(search, latest.within(keyRange{near.through, End})); err != nil {
		return err
	}
	return v.findIDs(search, latest.within(keyRange{Start, near.after}))
}

// isOfReplay reports whether a block holds only messages that arrived since the replay began.
func (d *deduper) isOfReplay(h *header) bool {
	return d.replay != nil && h.minSeq > d.replay.Through && h.maxSeq != 0 && h.count == h.Count
}

// addCandidates looks for candidates among those of stored that are between two times.
func (d *deduper) addCandidates(stored []Record, from, to Millis) {
	for i := range stored {
		r := &stored[i]
		if r.Time < from || r.Time > to || r.Kind == Redacted || d.replay != nil && (r.Seq > d.replay.Through || d.replay.paired[r.Seq]) {
			continue
		}
		if d.allByID && !r.Imported && d.log.HasServerID(r) {
			continue // two records with different ids from the server are different
		}
		if _, matchedByID := d.ids[r.ID]; matchedByID {
			continue
		}
		c := &candidate{timestamp: timestamp{r.Time, r.Imported}, seq: r.Seq, madeUpID: !d.log.HasServerID(r)}
		if candidates, wanted := d.lines[r.Line]; wanted {
			d.lines[r.Line] = append(candidates, c)
		}
		fingerprint := r.fingerprint()
		if candidates, wanted := d.fingerprints[fingerprint]; wanted {
			d.fingerprints[fingerprint] = append(candidates, c)
		}
	}
}

// findDuplicates reports, by index, which of the incoming records are copies.
func (d *deduper) findDuplicates() []bool {
	seen := make([]bool, len(d.incoming))
	for i, in := range d.incoming {
		if in.ID != "" {
			seen[i], d.ids[in.ID] = d.ids[in.ID], true
		}
	}
	slices.SortStableFunc(d.incoming, func(a, b incomingRecord) int { return a.compare(b.timestamp) })
	for _, in := range d.incoming {
		seen[in.index] = seen[in.index] ||
			d.pair(in, d.lines[in.Line], func(c *candidate) bool { return in.ID == "" || !in.imported && c.madeUpID }) ||
			d.pair(in, d.fingerprints[in.fingerprint], func(c *candidate) bool { return in.imported != c.imported })
	}
	return seen
}

// pair matches in with an unpaired candidate that is near it in time and fits, and reports
// whether there was one.
func (d *deduper) pair(in incomingRecord, candidates []*candidate, fits func(*candidate) bool) bool {
	var best *candidate
	for _, c := range candidates {
		if !c.paired && in.near(c.timestamp) && fits(c) && (best == nil || c.compare(best.timestamp) < 0) {
			best = c
		}
	}
	if best == nil {
		return false
	}
	best.paired = true
	if d.replay != nil {
		if d.replay.paired == nil {
			d.replay.paired = map[Seq]bool{}
		}
		d.replay.paired[best.seq] = true
	}
	return true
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

// HasServerID reports whether a stored record came with its id, and was not given one by [Log.Append].
func (l *Log) HasServerID(r *Record) bool {
	return !strings.HasPrefix(r.ID, madeUpPrefix) || r.ID != l.idFor(r.Seq) // the first test spares most records the second
}
