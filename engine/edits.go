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

// An editor sends a METADATA SET or CLEAR again when the server limits their rate.
type editor struct {
	*upstream
	requests *requestQueues
	latest   map[edit]RequestID // the latest request that makes each edit
}

// An edit is what a METADATA SET or CLEAR changes. A CLEAR has no key.
type edit struct {
	target, key string
}

func (ed *editor) editOf(r *request) (edit, bool) {
	m := &r.command
	e := edit{target: ed.state.Fold(wire.Param(m, 0)), key: wire.Param(m, 2)}
	if ed.state.IsSelf(e.target) {
		e.target = "*"
	}
	verb := strings.ToUpper(wire.Param(m, 1))
	return e, m.Command == "METADATA" && (verb == "SET" || verb == "CLEAR")
}

// prepare arranges for a caller's SET or CLEAR to be sent again if the
// server limits its rate, unless a later edit has overtaken it by then.
func (ed *editor) prepare(r *request) {
	e, ok := ed.editOf(r)
	if !ok {
		return
	}
	if len(ed.latest) >= maxEdits {
		clear(ed.latest)
	}
	ed.latest[e] = r.id
	r.needed = func() bool { return r.retries == 0 || !ed.superseded(r) }
	ed.retryIfLimited(r)
	r.onReply = func(m *ircmsg.Message) bool {
		refusal := metadata.ParseError(m)
		return refusal != nil && refusal.Code == metadata.RateLimited && ed.mayRetry(r)
	}
}

// superseded reports whether a later request has changed what r would change.
func (ed *editor) superseded(r *request) bool {
	e, _ := ed.editOf(r)
	for other, id := range ed.latest {
		if id > r.id && other.target == e.target && (other.key == e.key || other.key == "" || e.key == "") {
			return true
		}
	}
	return false
}

func (ed *editor) mayRetry(r *request) bool {
	return ed.phase == ready && r.retries < maxEditRetries && ed.requests.mayDefer()
}

// retryIfLimited has r, if it is an edit, deferred when it meets a rate limit.
func (ed *editor) retryIfLimited(r *request) {
	if _, ok := ed.editOf(r); !ok {
		return
	}
	r.onFailure = func(err error) bool {
		refusal := rateLimit(err)
		if refusal == nil || !ed.mayRetry(r) {
			return false
		}
		r.class, r.err = backgroundClass, nil
		ed.requests.retry(r, r.command, refusal.RetryAfter())
		return true
	}
}
