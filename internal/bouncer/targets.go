package bouncer

import (
	"cmp"
	"slices"
	"strings"

	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// A target is a buffer as TARGETS orders them.
type target struct {
	spoken storage.Millis
	name   string
}

func (d *device) sendTargets(r *reply, req pageRequest) {
	var buffers []*storage.Buffer
	if d.network != nil {
		buffers = d.network.history.Buffers(0)
	}
	from, to := req.anchors[0].time, req.anchors[1].time
	direction := cmp.Compare(to, from)
	order := func(a, b target) int {
		return direction * cmp.Or(cmp.Compare(a.spoken, b.spoken), strings.Compare(a.name, b.name))
	}
	var targets []target
	for _, b := range buffers {
		_, spoken := b.Times()
		t := target{spoken, b.Name()}
		continues := spoken == from && d.targetEdge.spoken == from && order(d.targetEdge, t) < 0
		if spoken != 0 && t.name != storage.ServerBuffer && (spoken > min(from, to) && spoken < max(from, to) || continues) {
			targets = append(targets, t)
		}
	}
	slices.SortFunc(targets, order)
	d.targetEdge = target{}
	if len(targets) > req.limit {
		targets = targets[:req.limit]
		if req.limit > 0 {
			d.targetEdge = targets[req.limit-1]
		}
	}
	if direction < 0 {
		slices.Reverse(targets)
	}
	r.batch(func() {
		for _, t := range targets {
			r.send(wire.From(serverName, "CHATHISTORY", "TARGETS", t.name, t.spoken.Time().Format(wire.TimeFormat)))
		}
	}, "draft/chathistory-targets")
}
