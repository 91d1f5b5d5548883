package device

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// maxPage is the most that one CHATHISTORY or SEARCH returns.
const maxPage = 1000

// A pageRequest is a CHATHISTORY command.
type pageRequest struct {
	verb, target string
	references   []wire.Reference
	limit        int
	kinds        storage.Kind
	hide         func(*storage.Record) bool
	// redactions is set if those within the page are wanted. They do not count towards the limit.
	redactions bool
}

// referenceCounts gives how many references each subcommand takes.
var referenceCounts = map[string]int{"BEFORE": 1, "AFTER": 1, "LATEST": 1, "AROUND": 1, "BETWEEN": 2, "TARGETS": 2}

// parsePageRequest reads a CHATHISTORY command. If that is malformed, it sends the FAIL and reports false.
func parsePageRequest(r *reply, m *ircmsg.Message) (req pageRequest, ok bool) {
	req.verb = strings.ToUpper(wire.Param(m, 0))
	count, known := referenceCounts[req.verb]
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
		switch a, ok := wire.ParseReference(arg); {
		case arg == "*" && req.verb == "LATEST":
		case !ok || req.verb == "TARGETS" && a.ID != "":
			r.refuse("INVALID_PARAMS", "Invalid message reference", req.verb, arg)
			return req, false
		default:
			req.references = append(req.references, a)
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

func handleChathistory(n network.Locked, r *reply, m *ircmsg.Message) {
	d := r.device
	req, ok := parsePageRequest(r, m)
	if !ok {
		return
	}
	if req.verb == "TARGETS" {
		answerTargets(n, r, req)
		return
	}
	var b *storage.Buffer
	if n.Exists() {
		b = n.Network.History.Buffer(req.target)
	}
	switch {
	case b != nil:
	case !wire.IsWord(req.target), n.Exists() && isForeignChannel(n, req.target):
		r.refuse("INVALID_TARGET", "Messages could not be retrieved", req.verb, req.target)
		return
	default: // a nick with no history gets an empty page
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
	req.redactions, req.hide = d.caps.has(capRedaction), n.Preferences.Ignored(n)
	answerFromHistory(r, func() (page, error) {
		records, err := d.paging.read(b, req)
		return page{records, func(*storage.Record) *storage.Buffer { return b }}, err
	}, func() { r.refuse("MESSAGE_ERROR", "Messages could not be retrieved", req.verb, req.target) }, "chathistory", b.Name())
}

// answerTargets serves TARGETS. It leaves out the conversations in which all that is new is ignored, which takes reading them.
func answerTargets(n network.Locked, r *reply, req pageRequest) {
	d := r.device
	if !n.Exists() {
		d.paging.sendTargets(r, req, nil)
		return
	}
	buffers, ignored := n.Network.History.Buffers(0), n.Preferences.Ignored(n)
	if ignored == nil {
		d.paging.sendTargets(r, req, buffers)
		return
	}
	since := min(storage.At(req.references[0].Time), storage.At(req.references[1].Time))
	newest := storage.Query{After: storage.StartOf(since), Kinds: storage.Chat, Newest: true, Limit: 1, Hide: ignored}
	private := map[*storage.Buffer]bool{}
	for _, b := range buffers {
		_, last := b.Times()
		private[b] = last >= since && !n.Core.State().ISupport().IsChannel(b.Name())
	}
	r.later = true
	d.jobs.Add(func() {
		buffers = slices.DeleteFunc(buffers, func(b *storage.Buffer) bool {
			if !private[b] {
				return false
			}
			shown, err := b.Read(newest)
			return err == nil && len(shown) == 0
		})
		d.do(func(network.Locked) { d.paging.sendTargets(r, req, buffers); r.end() })
	})
}

// A page is what a device has asked for from history.
type page struct {
	records  []storage.Record
	bufferOf func(*storage.Record) *storage.Buffer
}

// send sends one of the page's records. A client tells whose conversation a private message
// belongs to by our present nick. A channel's messages keep the nicks that others saw.
func (p page) send(n network.Locked, r *reply, record *storage.Record) {
	state, buffer := n.Core.State(), p.bufferOf(record).Name()
	if record.Kind&storage.Messages != 0 && !state.ISupport().IsChannel(buffer) {
		record = underNick(state, r.device.nick, buffer, *record)
	}
	r.sendRecord(n, record)
}

// isForeignChannel reports whether name is a channel that we are not in, and do not mean to be.
func isForeignChannel(n network.Locked, name string) bool {
	_, wanted := n.Core.FindChannel(name)
	return n.Core.State().ISupport().IsChannel(name) && !wanted && n.Core.State().Channel(name) == nil
}

// answerFromHistory calls read without the lock, and sends the result as a batch. If read fails, it calls refuse.
func answerFromHistory(r *reply, read func() (page, error), refuse func(), batch ...string) {
	d := r.device
	r.later = true
	d.jobs.Add(func() {
		found, err := read()
		if err != nil {
			d.out.log().Error("cannot read history", "err", err)
			d.do(func(network.Locked) { refuse(); r.end() })
			return
		}
		records, send := found.records, func(n network.Locked, record *storage.Record) { found.send(n, r, record) }
		// Most pages go under one hold of the lock, and so in one write.
		size := 0
		first := slices.IndexFunc(records, func(r storage.Record) bool { size += r.Size(); return size > feedBytes })
		if first < 0 {
			first = len(records)
		}
		finish := func(network.Locked) { r.closeBatch(); r.end() }
		d.out.awaitDrain()
		d.do(func(n network.Locked) {
			r.openBatch(batch...)
			for i := range first {
				send(n, &records[i])
			}
			if first == len(records) {
				finish(n)
			}
		})
		if first < len(records) && feed(d, records[first:], d.out.awaitDrain, send) {
			d.do(finish)
		}
	})
}
