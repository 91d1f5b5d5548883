package engine

import (
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

const (
	// maxEditRetries is how often a rate-limited SET or CLEAR is sent again.
	maxEditRetries = 5
	// maxEdits bounds the memory of which edit is the latest. At the bound it starts over.
	maxEdits = 4096
)

// An edit is what a METADATA SET or CLEAR changes. A CLEAR has no key.
type edit struct {
	target, key string
}

func (c *Core) editOf(r *request) (edit, bool) {
	m := &r.command
	e := edit{target: c.state.Fold(wire.Param(m, 0)), key: wire.Param(m, 2)}
	if c.state.IsSelf(e.target) {
		e.target = "*"
	}
	verb := strings.ToUpper(wire.Param(m, 1))
	return e, m.Command == "METADATA" && (verb == "SET" || verb == "CLEAR")
}

// prepareEdit arranges for a caller's SET or CLEAR to be sent again if the
// server limits its rate, unless a later edit has overtaken it by then.
func (c *Core) prepareEdit(r *request) {
	e, ok := c.editOf(r)
	if !ok {
		return
	}
	if len(c.edits) >= maxEdits {
		clear(c.edits)
	}
	c.edits[e] = r.id
	r.needed = func() bool { return r.retries == 0 || !c.superseded(r) }
	r.onReply = func(m *ircmsg.Message) bool {
		refusal := metadata.ParseError(m)
		return refusal != nil && refusal.Code == metadata.RateLimited && c.mayRetry(r)
	}
}

// superseded reports whether a later request has changed what r would change.
func (c *Core) superseded(r *request) bool {
	e, _ := c.editOf(r)
	for other, id := range c.edits {
		if id > r.id && other.target == e.target && (other.key == e.key || other.key == "" || e.key == "") {
			return true
		}
	}
	return false
}

func (c *Core) mayRetry(r *request) bool {
	return c.phase == ready && r.retries < maxEditRetries && c.mayDefer()
}

// deferEdit defers an edit that ended with err, if that is a rate limit.
func (c *Core) deferEdit(r *request, err error) bool {
	refusal := rateLimit(err)
	if refusal == nil || !c.mayRetry(r) {
		return false
	}
	if _, ok := c.editOf(r); !ok {
		return false
	}
	r.lane, r.err = choreLane, nil
	c.retry(r, r.command, refusal.RetryAfter())
	return true
}
