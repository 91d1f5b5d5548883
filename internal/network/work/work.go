// Package work is how slow work leaves a network's lock.
//
// Code that holds the lock must not wait for a disk or a socket. It adds a job
// to a [Queue] instead. The job runs without the lock, and takes it again, with
// the network's Do, to use its result.
package work

import (
	"sync"
)

// A Group starts goroutines, as a [sync.WaitGroup] does. It also decides what a job's panic ends.
type Group interface{ Go(func()) }

// A Queue runs jobs one at a time, in order. The zero value leaves them for a
// goroutine that calls [Queue.Drain].
type Queue struct {
	// Group, if set, gives the queue a goroutine of its own for as long as it has jobs.
	Group Group

	mu       sync.Mutex
	jobs     []func()
	draining bool
}

// Add queues a job. It never waits for one.
func (q *Queue) Add(job func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.jobs = append(q.jobs, job)
	if q.Group != nil && !q.draining {
		q.draining = true
		q.Group.Go(q.Drain)
	}
}

// Drain runs jobs until there are none. The caller must not hold a network's lock.
func (q *Queue) Drain() {
	for job := q.next(); job != nil; job = q.next() {
		job()
	}
}

func (q *Queue) next() (job func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.jobs) == 0 {
		q.jobs, q.draining = nil, false
		return nil
	}
	job, q.jobs = q.jobs[0], q.jobs[1:]
	return job
}

// Len counts the jobs that have not started.
func (q *Queue) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.jobs)
}

// Clear drops the jobs that have not started.
func (q *Queue) Clear() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.jobs = nil
}
