package device

import (
	"cmp"
	"slices"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// A reply is the answer to one command of one device. It owns the command's
// label: no message is an ACK, one carries the label, and several form a batch.
type reply struct {
	device  *device
	command string
	label   string
	// first is kept back until we know whether it is the only message.
	first []byte
	outer string // the labeled-response batch, once it is open
	inner string // the batch within it, while one is open
	// later is set by a handler that returns before the answer is known, and calls end itself.
	later bool
}

// unsolicited returns a reply with no label, for what no command has asked for.
func (d *device) unsolicited() *reply { return &reply{device: d} }

func (r *reply) send(m ircmsg.Message) { r.sendLine(r.device.out.encode(m)) }

// sendRecord sends what the device takes of a message from the upstream or from history.
func (r *reply) sendRecord(n network.Locked, record *storage.Record) {
	out := &r.device.out
	out.scratch = r.device.renderer().render(n, out.scratch[:0], record)
	r.sendLine(out.scratch)
}

func (r *reply) sendLine(line []byte) {
	d := r.device
	if len(line) == 0 {
		return
	}
	if d.out.held != r {
		d.out.release()
	}
	if r.label != "" && r.outer == "" && r.first == nil {
		r.first, d.out.held = slices.Clone(line), r
		return
	}
	r.openLabelBatch()
	d.out.queueTagged("batch", cmp.Or(r.inner, r.outer), line)
}

func (r *reply) numeric(code string, params ...string) { r.send(r.device.numeric(code, params...)) }

// fail refuses the command, in a form that the device will show.
func (r *reply) fail(code, text string) { r.standard("FAIL", code, text) }

// note informs the device, in a form that it will show.
func (r *reply) note(code, text string) { r.standard("NOTE", code, text) }

func (r *reply) standard(kind, code, text string) {
	if r.device.caps.has(capStandardReplies) {
		r.send(wire.From(network.ServerName, kind, wire.Word(r.command), code, notices.OneLine(text)))
	} else {
		r.send(r.device.notice(text))
	}
}

// refuse sends a FAIL, for a command whose specification calls for one.
func (r *reply) refuse(code, text string, context ...string) {
	for i, word := range context {
		context[i] = wire.Word(word)
	}
	r.send(wire.From(network.ServerName, "FAIL", slices.Concat([]string{r.command, code}, context, []string{text})...))
}

// openLabelBatch starts the batch of a labelled reply, unless it is started.
func (r *reply) openLabelBatch() {
	if r.label == "" || r.outer != "" {
		return
	}
	d := r.device
	r.outer = d.out.newBatch()
	d.out.queueTagged("label", r.label, d.out.encode(wire.From(network.ServerName, "BATCH", "+"+r.outer, "labeled-response")))
	if r.first != nil {
		d.out.queueTagged("batch", r.outer, r.first)
		r.first, d.out.held = nil, nil
	}
}

// batch encloses what fill sends in a batch, if the device takes batches.
func (r *reply) batch(fill func(), kindAndParams ...string) {
	r.openBatch(kindAndParams...)
	fill()
	r.closeBatch()
}

func (r *reply) openBatch(kindAndParams ...string) {
	if r.device.caps.has(capBatch) {
		id := r.device.out.newBatch()
		r.send(wire.From(network.ServerName, "BATCH", append([]string{"+" + id}, kindAndParams...)...))
		r.inner = id
	}
}

func (r *reply) closeBatch() {
	if id := r.inner; id != "" {
		r.inner = ""
		r.send(wire.From(network.ServerName, "BATCH", "-"+id))
	}
}

// end completes the reply. Whatever is sent through it afterwards has no label.
func (r *reply) end() {
	d := r.device
	switch {
	case r.label == "":
	case r.outer != "":
		d.out.send(wire.From(network.ServerName, "BATCH", "-"+r.outer))
	default:
		if r.first == nil {
			r.send(wire.From(network.ServerName, "ACK"))
		}
		d.out.held = nil
		d.out.queueTagged("label", r.label, r.first)
	}
	r.label, r.outer, r.first = "", "", nil
}
