package device

import (
	"cmp"
	"slices"
	"strings"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/network/backfill"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// maxEdges bounds the buffers whose last page is remembered for a device. At the bound it starts over.
const maxEdges = 256

// paging reads a device's CHATHISTORY pages, and remembers where they ended. Only the device's goroutine uses it.
//
// A page may end among messages of one millisecond. A client that pages by
// timestamp would skip the rest of them, so its next request, if it names that
// time, continues from the edge instead.
type paging struct {
	edges      map[edgeKey]edge
	targetEdge target
}

// An edgeKey names a buffer and a direction of paging.
type edgeKey struct {
	buffer   *storage.Buffer
	backward bool
}

// An edge is the record at which a full page ended.
type edge struct {
	key storage.SortKey
	id  string
}

func (p *paging) read(b *storage.Buffer, req pageRequest) ([]storage.Record, error) {
	// Each reference covers a stretch of the buffer, which a page lies before or after.
	var starts, ends [2]storage.SortKey
	for i, a := range req.references {
		var found bool
		var err error
		if starts[i], ends[i], found, err = p.locate(b, a); !found {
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
	if last, ok := p.edges[key]; ok && len(req.references) > 0 && req.references[0].ID == "" && storage.At(req.references[0].Time) == last.key.Time && req.verb != "LATEST" {
		if q.Newest {
			q.Before = last.key
		} else {
			q.After = last.key
		}
	}
	records, err := b.Read(q)
	p.noteEdge(key, records, q.Limit)
	if err != nil || !req.redactions || q.Limit == 0 {
		return records, err
	}
	return withRedactions(b, q, records)
}

// withRedactions adds the redactions in the stretch that a page of q covers.
func withRedactions(b *storage.Buffer, q storage.Query, page []storage.Record) ([]storage.Record, error) {
	if full := len(page) == q.Limit; full && q.Newest {
		q.After = page[0].SortKey()
	} else if full {
		q.Before = page[len(page)-1].SortKey()
	}
	q.Kinds, q.Limit = storage.Redaction, maxPage
	redactions, err := b.Read(q)
	for i := range redactions {
		redactions[i].Tags = strings.TrimSuffix(backfill.ContextTag+";"+redactions[i].Tags, ";")
	}
	if len(redactions) > 0 {
		page = append(page, redactions...)
		slices.SortFunc(page, func(a, b storage.Record) int { return a.SortKey().Compare(b.SortKey()) })
	}
	return page, err
}

func (p *paging) noteEdge(key edgeKey, page []storage.Record, limit int) {
	delete(p.edges, key)
	if len(page) == 0 || len(page) < limit {
		return
	}
	if len(p.edges) >= maxEdges || p.edges == nil {
		p.edges = map[edgeKey]edge{}
	}
	last := &page[len(page)-1]
	if key.backward {
		last = &page[0]
	}
	p.edges[key] = edge{last.SortKey(), strings.Clone(last.ID)}
}

func (p *paging) locate(b *storage.Buffer, ref wire.Reference) (start, end storage.SortKey, found bool, err error) {
	if ref.ID == "" {
		// The zero SortKey means no bound, and nothing stands just after it.
		return cmp.Or(storage.StartOf(storage.At(ref.Time)), storage.SortKey{Seq: 1}), storage.EndOf(storage.At(ref.Time)), true, nil
	}
	for _, backward := range [...]bool{true, false} {
		if last := p.edges[edgeKey{b, backward}]; last.id == ref.ID {
			return last.key, last.key, true, nil
		}
	}
	start, found, err = b.Locate(ref.ID)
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

// A target is a buffer as TARGETS orders them.
type target struct {
	lastMessage storage.Millis
	name        string
}

func (p *paging) sendTargets(r *reply, req pageRequest, buffers []*storage.Buffer) {
	from, to := storage.At(req.references[0].Time), storage.At(req.references[1].Time)
	direction := cmp.Compare(to, from)
	order := func(a, b target) int {
		return direction * cmp.Or(cmp.Compare(a.lastMessage, b.lastMessage), strings.Compare(a.name, b.name))
	}
	var targets []target
	for _, b := range buffers {
		_, lastMessage := b.Times()
		t := target{lastMessage, b.Name()}
		continues := lastMessage == from && p.targetEdge.lastMessage == from && order(p.targetEdge, t) < 0
		if lastMessage != 0 && t.name != storage.ServerBuffer && (lastMessage > min(from, to) && lastMessage < max(from, to) || continues) {
			targets = append(targets, t)
		}
	}
	slices.SortFunc(targets, order)
	p.targetEdge = target{}
	if len(targets) > req.limit {
		targets = targets[:req.limit]
		if req.limit > 0 {
			p.targetEdge = targets[req.limit-1]
		}
	}
	if direction < 0 {
		slices.Reverse(targets)
	}
	r.batch(func() {
		for _, t := range targets {
			r.send(wire.From(network.ServerName, "CHATHISTORY", "TARGETS", t.name, t.lastMessage.Time().Format(wire.TimeFormat)))
		}
	}, "draft/chathistory-targets")
}
