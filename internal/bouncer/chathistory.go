package bouncer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

const (
	// maxPage is the most that one CHATHISTORY or SEARCH returns.
	maxPage = 1000
	// maxEdges bounds the buffers whose last page is remembered for a device. At the bound it starts over.
	maxEdges = 256

	// contextTag marks a line of a page that does not count towards its limit.
	contextTag = "draft/chathistory-context"
)

// paging remembers where a device's pages ended. Only its own goroutine uses it.
//
// A page may end among messages of one millisecond. A client that pages by
// timestamp would skip the rest of them, so its next request, if it names that
// time, continues from the edge instead.
type paging struct {
	edges      map[edgeKey]edge
	targetEdge target
}

type edgeKey struct {
	buffer   *storage.Buffer
	backward bool
}

type edge struct {
	place storage.SortKey
	id    string
}

// An anchor is a message reference: a msgid, or else a time.
type anchor struct {
	id   string
	time storage.Millis
}

func parseAnchor(s string) (anchor, bool) {
	switch kind, value, _ := strings.Cut(s, "="); kind {
	case "msgid":
		return anchor{id: value}, value != ""
	case "timestamp":
		t, err := time.Parse(time.RFC3339Nano, value)
		return anchor{time: storage.At(t)}, err == nil
	default:
		return anchor{}, false
	}
}

func timestamp(t storage.Millis) string { return "timestamp=" + t.Time().Format(wire.TimeFormat) }

// A pageRequest is a CHATHISTORY command.
type pageRequest struct {
	verb, target string
	anchors      []anchor
	limit        int
	kinds        storage.Kind
	hide         func(*storage.Record) bool
	// redactions is set if those within the page are wanted. They do not count towards the limit.
	redactions bool
}

// anchorCounts gives how many references each subcommand takes.
var anchorCounts = map[string]int{"BEFORE": 1, "AFTER": 1, "LATEST": 1, "AROUND": 1, "BETWEEN": 2, "TARGETS": 2}

// parsePageRequest refuses the command itself if it is malformed.
func parsePageRequest(r *reply, m *ircmsg.Message) (req pageRequest, ok bool) {
	req.verb = strings.ToUpper(wire.Param(m, 0))
	count, known := anchorCounts[req.verb]
	args := m.Params[min(1, len(m.Params)):]
	if req.verb != "TARGETS" && len(args) > 0 {
		req.target, args = args[0], args[1:]
	}
	problem := ""
	switch {
	case !known:
		problem = "Unknown command"
	case len(args) <= count:
		problem = "Insufficient parameters"
	case len(args) > count+1:
		problem = "Too many parameters"
	}
	if problem != "" {
		r.refuse("INVALID_PARAMS", problem, req.verb)
		return req, false
	}
	for _, arg := range args[:count] {
		switch a, ok := parseAnchor(arg); {
		case arg == "*" && req.verb == "LATEST":
		case !ok || req.verb == "TARGETS" && a.id != "":
			r.refuse("INVALID_PARAMS", "Invalid message reference", req.verb, arg)
			return req, false
		default:
			req.anchors = append(req.anchors, a)
		}
	}
	limit, err := strconv.Atoi(args[count])
	req.limit = min(limit, maxPage)
	if err != nil || limit < 0 {
		r.refuse("INVALID_PARAMS", "Invalid limit", req.verb, args[count])
		return req, false
	}
	return req, true
}

func (d *device) handleChathistory(r *reply, m *ircmsg.Message) {
	req, ok := parsePageRequest(r, m)
	if !ok {
		return
	}
	if req.verb == "TARGETS" {
		d.sendTargets(r, req)
		return
	}
	var b *storage.Buffer
	if d.network != nil {
		b = d.network.history.Buffer(req.target)
	}
	switch {
	case b != nil:
	case !wire.IsWord(req.target), d.network != nil && d.network.isForeignChannel(req.target):
		r.refuse("INVALID_TARGET", "Messages could not be retrieved", req.verb, req.target)
		return
	default: // any nick may exist
		r.batch(func() {}, "chathistory", req.target)
		return
	}
	req.kinds = storage.Chat
	if d.caps.has(capEventPlayback) {
		req.kinds |= storage.Membership | storage.ChannelChange
	}
	if d.caps.has(capEventPlayback | capTags) {
		req.kinds |= storage.Reaction
	}
	req.redactions, req.hide = d.caps.has(capRedaction), d.network.blocklist()
	d.answerFromHistory(r, func() ([]storage.Record, error) { return d.readPage(b, req) },
		func() { r.refuse("MESSAGE_ERROR", "Messages could not be retrieved", req.verb, req.target) }, "chathistory", b.Name())
}

// answerFromHistory has the device's goroutine read, so that the network does
// not wait for the disk, and send the result as a batch.
func (d *device) answerFromHistory(r *reply, read func() ([]storage.Record, error), refuse func(), batch ...string) {
	r.later = true
	d.chore = func() {
		records, err := read()
		if err != nil {
			d.network.log.Error("cannot read history", "err", err)
			d.do(func() { refuse(); r.end() })
			return
		}
		// Most pages go in one turn as the owner, and so in one write.
		size := 0
		first := slices.IndexFunc(records, func(r storage.Record) bool { size += r.Size(); return size > feedBytes })
		if first < 0 {
			first = len(records)
		}
		finish := func() { r.closeBatch(); r.end() }
		d.awaitDrain()
		d.do(func() {
			r.openBatch(batch...)
			for i := range first {
				r.sendRecord(&records[i])
			}
			if first == len(records) {
				finish()
			}
		})
		if first < len(records) && d.feed(records[first:], d.awaitDrain, r.sendRecord) {
			d.do(finish)
		}
	}
}

func (d *device) readPage(b *storage.Buffer, req pageRequest) ([]storage.Record, error) {
	// Each anchor covers a stretch of the buffer, which a page lies before or after.
	var starts, ends [2]storage.SortKey
	for i, a := range req.anchors {
		var found bool
		var err error
		if starts[i], ends[i], found, err = d.locate(b, a); !found {
			return nil, err
		}
	}
	q := storage.Query{Kinds: req.kinds, Limit: req.limit, Hide: req.hide}
	switch req.verb {
	case "AROUND":
		return readAround(b, q, starts[0])
	case "BEFORE":
		q.Before, q.Newest = starts[0], true
	case "AFTER":
		q.After = ends[0]
	case "LATEST":
		q.After, q.Newest = ends[0], true
	case "BETWEEN":
		q.Newest = starts[0].Compare(starts[1]) > 0
		if q.Newest {
			q.After, q.Before = ends[1], starts[0]
		} else {
			q.After, q.Before = ends[0], starts[1]
		}
	}
	key := edgeKey{b, q.Newest}
	if last, ok := d.edges[key]; ok && len(req.anchors) > 0 && req.anchors[0] == (anchor{time: last.place.Time}) && req.verb != "LATEST" {
		if q.Newest {
			q.Before = last.place
		} else {
			q.After = last.place
		}
	}
	records, err := b.Read(q)
	d.noteEdge(key, records, q.Limit)
	if err != nil || !req.redactions || q.Limit == 0 {
		return records, err
	}
	return withRedactions(b, q, records)
}

// withRedactions adds those in the stretch that a page of q covers.
func withRedactions(b *storage.Buffer, q storage.Query, page []storage.Record) ([]storage.Record, error) {
	if full := len(page) == q.Limit; full && q.Newest {
		q.After = page[0].SortKey()
	} else if full {
		q.Before = page[len(page)-1].SortKey()
	}
	q.Kinds, q.Limit = storage.Redaction, maxPage
	redactions, err := b.Read(q)
	for i := range redactions {
		redactions[i].Tags = strings.TrimSuffix(contextTag+";"+redactions[i].Tags, ";")
	}
	if len(redactions) > 0 {
		page = append(page, redactions...)
		slices.SortFunc(page, func(a, b storage.Record) int { return a.SortKey().Compare(b.SortKey()) })
	}
	return page, err
}

func (d *device) noteEdge(key edgeKey, page []storage.Record, limit int) {
	delete(d.edges, key)
	if len(page) == 0 || len(page) < limit {
		return
	}
	if len(d.edges) >= maxEdges || d.edges == nil {
		d.edges = map[edgeKey]edge{}
	}
	last := &page[len(page)-1]
	if key.backward {
		last = &page[0]
	}
	d.edges[key] = edge{last.SortKey(), strings.Clone(last.ID)}
}

func (d *device) locate(b *storage.Buffer, a anchor) (start, end storage.SortKey, found bool, err error) {
	if a.id == "" {
		// The zero Place means no bound, and nothing stands just after it.
		return cmp.Or(storage.StartOf(a.time), storage.SortKey{Seq: 1}), storage.EndOf(a.time), true, nil
	}
	for _, backward := range [...]bool{true, false} {
		if last := d.edges[edgeKey{b, backward}]; last.id == a.id {
			return last.place, last.place, true, nil
		}
	}
	start, found, err = b.Locate(a.id)
	return start, start, found, err
}

// readAround takes half the limit from each side, and more from one if the other is short.
func readAround(b *storage.Buffer, q storage.Query, at storage.SortKey) ([]storage.Record, error) {
	earlier, later := q, q
	earlier.Before, earlier.Newest = at, true
	later.After = storage.SortKey{Time: at.Time, Seq: at.Seq - 1}
	if at.Seq == 0 {
		later.After = storage.EndOf(at.Time - 1)
	}
	before, beforeErr := b.Read(earlier)
	after, afterErr := b.Read(later)
	after = after[:min(len(after), q.Limit-min(len(before), q.Limit/2))]
	before = before[len(before)-min(len(before), q.Limit-len(after)):]
	return append(before, after...), cmp.Or(beforeErr, afterErr)
}
