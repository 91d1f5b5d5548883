package dial

import (
	"context"
	"maps"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Burst is how many dials to one host may go at once.
const Burst = 3

// A Pacer spaces out the dials of all users to each host, since servers
// refuse or ban an address that connects too often. Hosts do not wait for one
// another, and a dial that hangs holds up nobody.
type Pacer struct {
	mu sync.Mutex
	// interval is zero for no pacing.
	interval time.Duration
	queues   map[route]*dialQueue
	// sweepAt is the number of queues at which the idle ones are next dropped.
	sweepAt int
}

// A route is what a server throttles by: its host, and the address that we come from.
type route struct{ host, source string }

// A dialQueue is the line of dials that wait for one route.
type dialQueue struct {
	// head is held by the dial that is first in line. Only that dial takes a token, so those
	// that are cancelled while waiting use none. A Go channel serves its senders in order.
	head    chan struct{}
	limiter *rate.Limiter
	waiting int // guarded by the pacer's mu
}

// SetInterval sets the time between dials to one host, also for those that are waiting their turn. Zero, the default, is no pacing.
func (p *Pacer) SetInterval(interval time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.interval = interval
	for _, q := range p.queues {
		q.limiter.SetLimit(rate.Every(interval))
	}
}

// Wait returns when it is the caller's turn to dial host from source, or when ctx is done.
func (p *Pacer) Wait(ctx context.Context, host, source string) error {
	q := p.join(route{strings.TrimSuffix(strings.ToLower(host), "."), source})
	defer p.leave(q)
	select {
	case q.head <- struct{}{}:
		defer func() { <-q.head }()
		return q.limiter.Wait(ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *Pacer) join(r route) *dialQueue {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.queues) > p.sweepAt {
		maps.DeleteFunc(p.queues, func(_ route, q *dialQueue) bool { return q.waiting == 0 && q.limiter.Tokens() >= Burst })
		p.sweepAt = 2 * len(p.queues)
	}
	if p.queues == nil {
		p.queues = map[route]*dialQueue{}
	}
	if p.queues[r] == nil {
		p.queues[r] = &dialQueue{head: make(chan struct{}, 1), limiter: rate.NewLimiter(rate.Every(p.interval), Burst)}
	}
	p.queues[r].waiting++
	return p.queues[r]
}

func (p *Pacer) leave(q *dialQueue) {
	p.mu.Lock()
	defer p.mu.Unlock()
	q.waiting--
}
