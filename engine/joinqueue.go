package engine

import (
	"maps"
	"slices"
	"time"

	"example.com/sluice/internal/delay"
)

// A joinState is how far the join of one channel has come.
type joinState uint8

const (
	joinQueued  joinState = iota
	joinSent              // and not yet answered
	joinListing           // we are in, and the member list has not ended
	joinRefused           // until it is tried again
)

// A join is the joining of one channel, until its member list has ended.
type join struct {
	Channel
	key   string // the name, case-folded
	state joinState
	// byCaller is set if a caller sent the JOIN, and so sees its replies.
	byCaller bool
	// pending is the JOIN that was last sent for it.
	pending *pendingCommand
	// abandoned is set if the user has left the channel since that JOIN was queued.
	abandoned bool
	// invited is set if the join may go even while the server takes no new targets.
	invited bool
	// notBefore is set if the server has said that the JOIN came too soon.
	notBefore time.Time
	// silences counts the JOINs that got no answer.
	silences int
}

// A joinQueue holds the joins of one connection. They go in groups, each
// after the last one's member lists, since a server closes the connection when
// too much of its output waits for us.
type joinQueue struct {
	all map[string]*join
	// queued and invited may also hold joins that have since moved on.
	queued, invited []*join
	// group holds the joins that are sent or listing.
	group []*join
	// giveUpAt is when the group counts as unanswered. It is zero while its JOIN is in flight.
	giveUpAt time.Time
	// pausedUntil is when the server next takes a new target.
	pausedUntil time.Time

	retryAt time.Time // of those that were refused
	retries int
}

// get returns the join of a channel, making it if need be.
func (q *joinQueue) get(key string, channel Channel) (j *join, made bool) {
	if j = q.all[key]; j == nil {
		j, made = &join{key: key}, true
		q.all[key] = j
	}
	j.Channel = channel
	return j, made
}

// add queues the join of a channel, unless it is under way.
func (q *joinQueue) add(key string, channel Channel) *join {
	j, made := q.get(key, channel)
	j.abandoned = false
	if made || j.state == joinRefused {
		j.state, j.byCaller = joinQueued, false
		q.queued = append(q.queued, j)
	}
	return j
}

func (q *joinQueue) isQueued(key string) bool {
	j := q.all[key]
	return j != nil && j.state == joinQueued
}

// promote makes a queued join the next.
func (q *joinQueue) promote(key string) {
	if j := q.all[key]; q.isQueued(key) && !slices.Contains(q.queued[:min(len(q.queued), joinGroup)], j) {
		q.queued = slices.Insert(q.queued, 0, j)
	}
}

// invite lets a join go at once, or again at once if it is in flight and proves too soon.
func (q *joinQueue) invite(j *join) {
	if j.state == joinQueued && !j.invited {
		q.invited = append(q.invited, j)
	}
	j.invited = true
}

// next returns up to size joins that are due to be sent, and from when.
func (q *joinQueue) next(size int) (group []*join, at time.Time) {
	if group = q.first(&q.invited, size); len(group) > 0 {
		return group, time.Time{}
	}
	if !q.pausedUntil.IsZero() {
		size = 1 // the server gives its turns one at a time, and a refusal delays the next
	}
	return q.first(&q.queued, size), q.pausedUntil
}

func (q *joinQueue) first(list *[]*join, size int) (group []*join) {
	stale := func(j *join) bool { return j.state != joinQueued || q.all[j.key] != j }
	for len(*list) > 0 && stale((*list)[0]) {
		*list = (*list)[1:]
	}
	for _, j := range *list {
		if len(group) == size {
			break
		}
		if !stale(j) && !slices.Contains(group, j) {
			group = append(group, j)
		}
	}
	return group
}

// sent notes that the JOIN of j has gone.
func (q *joinQueue) sent(j *join, cmd *pendingCommand) {
	j.pending = cmd
	if !slices.Contains(q.group, j) {
		q.group = append(q.group, j)
	}
	j.state, j.invited, j.notBefore, q.giveUpAt = joinSent, false, time.Time{}, time.Time{}
}

// postpone notes that the server has called a JOIN too soon, and reports
// whether one of that channel is unanswered. The server may yet let it through.
func (q *joinQueue) postpone(key string, until time.Time) bool {
	j := q.all[key]
	if j == nil || j.state != joinSent {
		return false
	}
	j.notBefore = until
	return true
}

// requeue takes back a join that the server did not let through, and pauses the queue.
func (q *joinQueue) requeue(j *join, until time.Time) {
	q.leaveGroup(j)
	j.state, j.byCaller = joinQueued, false
	q.queued, q.pausedUntil = slices.Insert(q.queued, 0, j), delay.Later(q.pausedUntil, until)
	if j.invited {
		q.invited = append(q.invited, j)
	}
}

func (q *joinQueue) refuse(j *join) {
	q.leaveGroup(j)
	j.state = joinRefused
}

// abandon gives up a join. One that is unanswered stays, so that its answer is known for what it is.
func (q *joinQueue) abandon(key string) {
	if j := q.all[key]; j != nil && j.state == joinSent {
		j.abandoned = true
	} else {
		q.remove(key)
	}
}

func (q *joinQueue) remove(key string) {
	q.leaveGroup(q.all[key])
	delete(q.all, key)
}

func (q *joinQueue) leaveGroup(j *join) {
	q.group = slices.DeleteFunc(q.group, func(other *join) bool { return other == j })
	if len(q.group) == 0 {
		q.giveUpAt = time.Time{}
	}
}

// refused returns the joins that wait to be tried again, by name.
func (q *joinQueue) refused() []*join {
	var refused []*join
	for _, key := range slices.Sorted(maps.Keys(q.all)) {
		if j := q.all[key]; j.state == joinRefused {
			refused = append(refused, j)
		}
	}
	return refused
}
