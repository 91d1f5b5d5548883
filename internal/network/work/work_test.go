package work

import (
	"slices"
	"sync"
	"testing"
)

func TestJobsRunInOrderAndOneAtATime(t *testing.T) {
	var group sync.WaitGroup
	q := Queue{Group: &group}
	var got, want []int
	for i := range 1000 {
		want = append(want, i)
		q.Add(func() { got = append(got, i) })
		if i%100 == 0 {
			group.Wait() // the goroutine ends, and the next job needs a new one
		}
	}
	group.Wait()
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestQueueWithoutAGroupWaitsForDrain(t *testing.T) {
	var q Queue
	got := ""
	q.Add(func() { got += "dropped" })
	q.Clear()
	q.Add(func() {
		got += "a"
		q.Add(func() { got += "c" })
	})
	q.Add(func() { got += "b" })
	if got != "" || q.Len() != 2 {
		t.Fatalf("before Drain, %q has run and %d wait", got, q.Len())
	}
	if q.Drain(); got != "abc" {
		t.Errorf("got %q", got)
	}
}
