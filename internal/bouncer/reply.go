package bouncer

import (
	"cmp"
	"strconv"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/wire"
)

// A reply is the answer to one command of one device. It owns the command's
// label: no message is an ACK, one carries the label, and several form a batch.
// It takes over the messages that it is given, and may add tags to them.
type reply struct {
	device  *device
	command string
	label   string
	// first is kept back until we know whether it is the only message.
	first *ircmsg.Message
	frame string // the labeled-response batch, once it is open
	inner string // the batch within it, while one is open
	// later is set by a handler that will end the reply itself.
	later bool
}

func (r *reply) send(m ircmsg.Message) {
	d := r.device
	if d.held != r {
		d.release()
	}
	if r.label != "" && r.frame == "" && r.first == nil && m.Command != "BATCH" {
		r.first, d.held = &m, r
		return
	}
	r.openFrame()
	if batch := cmp.Or(r.inner, r.frame); batch != "" {
		m.SetTag("batch", batch)
	}
	d.queue(m)
}

func (r *reply) numeric(code string, params ...string) { r.send(r.device.numeric(code, params...)) }

// fail refuses the command, in a form that the device will show.
func (r *reply) fail(code, text string) { r.standard("FAIL", code, text) }

// note informs the device, in a form that it will show.
func (r *reply) note(code, text string) { r.standard("NOTE", code, text) }

func (r *reply) standard(kind, code, text string) {
	if r.device.caps.has(capStandardReplies) {
		r.send(wire.From(serverName, kind, wire.Word(r.command), code, oneLine(text)))
	} else {
		r.send(r.device.notice(text))
	}
}

// openFrame starts the batch of a labelled reply, unless it is started.
func (r *reply) openFrame() {
	if r.label == "" || r.frame != "" {
		return
	}
	d := r.device
	r.frame = d.newBatch()
	start := wire.From(serverName, "BATCH", "+"+r.frame, "labeled-response")
	start.SetTag("label", r.label)
	d.queue(start)
	if r.first != nil {
		r.first.SetTag("batch", r.frame)
		d.queue(*r.first)
		r.first, d.held = nil, nil
	}
}

// batch encloses what fill sends in a batch, if the device takes batches.
func (r *reply) batch(fill func(), kindAndParams ...string) {
	if !r.device.caps.has(capBatch) {
		fill()
		return
	}
	id, outer := r.device.newBatch(), r.inner
	r.send(wire.From(serverName, "BATCH", append([]string{"+" + id}, kindAndParams...)...))
	r.inner = id
	fill()
	r.inner = outer
	r.send(wire.From(serverName, "BATCH", "-"+id))
}

// end completes the reply. Whatever is sent through it afterwards has no label.
func (r *reply) end() {
	d := r.device
	switch {
	case r.label == "":
	case r.frame != "":
		d.send(wire.From(serverName, "BATCH", "-"+r.frame))
	default:
		only := wire.From(serverName, "ACK")
		if r.first != nil {
			only, d.held = *r.first, nil
		}
		only.SetTag("label", r.label)
		d.send(only)
	}
	r.label, r.frame, r.first = "", "", nil
}

func (d *device) newBatch() string {
	d.lastBatch++
	return strconv.FormatUint(d.lastBatch, 36)
}

// unasked returns a reply through which to send d what no command asked for.
func (d *device) unasked() *reply { return &reply{device: d} }
