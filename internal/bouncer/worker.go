package bouncer

import "example.com/sluice/engine"

// A worker does a network's slow jobs in order, outside the network. It has a
// goroutine only while it has jobs. The network owns it.
type worker struct {
	jobs []func()
	busy bool
}

func (n *network) assign(w *worker, job func()) {
	w.jobs = append(w.jobs, job)
	if !w.busy {
		w.busy = true
		n.bouncer.running.Go(func() { n.work(w) })
	}
}

func (n *network) work(w *worker) {
	for {
		var job func()
		n.do(func() {
			w.busy = len(w.jobs) > 0
			if w.busy {
				job, w.jobs = w.jobs[0], w.jobs[1:]
			}
		})
		if job == nil {
			return
		}
		job()
	}
}

// do runs f as the owner of the network. The caller must not already be that.
func (n *network) do(f func()) { n.client.Do(func(*engine.Core) { f() }) }
