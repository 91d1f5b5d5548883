package push

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// maxRequests bounds the requests in flight for one user, whose endpoints may all hang.
const maxRequests = 16

// A user is one who has running networks. The service's lock guards receivers.
type user struct {
	receivers []*receiver
	requests  chan struct{}
}

// A receiver gives a network's events to its senders, which the network's lock guards. It is attached only while it has any.
type receiver struct {
	network *network.Network
	senders []*sender
}

// Watch begins to push a network's events, and those that were waiting when it last stopped. Call it before the network starts.
func (s *Service) Watch(nw *network.Network) {
	s.mu.Lock()
	defer s.mu.Unlock()
	u := s.users[nw.User]
	if u == nil {
		u = &user{requests: make(chan struct{}, maxRequests)}
		s.users[nw.User] = u
	}
	r := &receiver{network: nw}
	u.receivers = append(u.receivers, r)
	targets, err := s.targets(nw.User)
	var stored map[string]storage.PushQueue
	if err == nil {
		stored, err = nw.Tables.PushQueues()
	}
	if err != nil {
		nw.Log.Error("cannot read the subscriptions and webhooks", "err", err)
		return
	}
	s.setTargets(u, r, targets, stored)
}

// Forget stops pushing the events of a network that has stopped. What waits stays stored.
func (s *Service) Forget(nw *network.Network) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if u := s.users[nw.User]; u != nil {
		if u.receivers = slices.DeleteFunc(u.receivers, func(r *receiver) bool { return r.network == nw }); len(u.receivers) == 0 {
			delete(s.users, nw.User)
		}
	}
}

// Refresh deletes those of a user's subscriptions that have ended, and gives the running networks the targets that remain.
func (s *Service) Refresh(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	targets, err := s.targets(name)
	if err != nil {
		s.log.Error("cannot read the subscriptions and webhooks", "user", name, "err", err)
	} else if u := s.users[name]; u != nil {
		for _, r := range u.receivers {
			s.setTargets(u, r, targets, nil)
		}
	}
}

// setTargets gives r a sender for each of targets that covers its network, and deletes the queues of all others.
func (s *Service) setTargets(u *user, r *receiver, targets []Target, stored map[string]storage.PushQueue) {
	nw := r.network
	nw.Do(func(n network.Locked) {
		old := map[string]*sender{}
		for _, sd := range r.senders {
			old[sd.target.key()] = sd
		}
		if len(r.senders) > 0 {
			n.Receivers.Detach(n, r)
		}
		r.senders = nil
		for _, t := range targets {
			if !t.covers(nw.ID) {
				continue
			}
			sd := old[t.key()]
			if sd == nil {
				sd = &sender{service: s, user: u, network: nw, wakeup: make(chan struct{}, 1), queue: newQueue(stored[t.key()])}
				sd.ctx, sd.cancel = context.WithCancel(s.ctx)
			}
			sd.setTarget(t)
			r.senders = append(r.senders, sd)
			delete(old, t.key())
			delete(stored, t.key())
		}
		discard := func(key string) {
			nw.Tables.QueuePushQueue(key, storage.PushQueue{})
			n.Notices.ClearPushFault(n, key, "")
		}
		for key, sd := range old {
			sd.cancel()
			discard(key)
		}
		for key := range stored {
			discard(key)
		}
		if len(r.senders) > 0 && !n.Receivers.Attach(r) {
			r.stop()
		}
	})
}

func (r *receiver) stop() {
	for _, s := range r.senders {
		s.cancel()
	}
}

// Receive implements [network.Receiver].
func (r *receiver) Receive(n network.Locked, p network.Publication) {
	switch record := &p.Record; {
	case p.Notify:
		r.add(n, &p)
	case record.Kind == storage.Chat && isAnswer(n, record):
		r.markRead(p.Buffer, record.Time)
	}
}

// isAnswer reports whether the user has said r, here or through another connection. A NOTICE may be a client's automatic reply.
func isAnswer(n network.Locked, r *storage.Record) bool {
	if !n.Core.State().IsSelf(r.Nick()) {
		return false
	}
	_, command, _ := wire.SplitCommand(r.Line)
	return strings.EqualFold(command, "PRIVMSG")
}

func (r *receiver) add(n network.Locked, p *network.Publication) {
	buffer, record := p.Buffer, &p.Record
	w := storage.WaitingPush{Key: record.SortKey(), ID: record.ID}
	if p.Unstored != "" {
		w.Buffer, w.Line = cmp.Or(r.nameOf(buffer), buffer), p.Unstored
	} else if record.Seq == 0 {
		w.Line = record.Line
	} else if w.Buffer = r.nameOf(buffer); w.Buffer == "" {
		return
	} else if record.Backfilled {
		if read, ok := n.Markers.Get(buffer); ok && record.Time <= read {
			return
		}
	}
	now := n.Core.Now()
	for _, s := range r.senders {
		// A message that only replaces another is saved with the next change, so that a flood does not double the journal.
		if s.queue.add(w, now) {
			s.changed()
		}
	}
}

// nameOf returns the one spelling of a buffer's name, or "" if history has no such buffer.
func (r *receiver) nameOf(buffer string) string {
	if b := r.network.History.Buffer(buffer); b != nil {
		return b.Name()
	}
	return ""
}

func (r *receiver) markRead(buffer string, through storage.Millis) {
	if buffer = r.nameOf(buffer); buffer == "" {
		return
	}
	for _, s := range r.senders {
		if s.queue.markRead(buffer, through) {
			s.changed()
		}
	}
}

// Notify implements [network.Receiver].
func (r *receiver) Notify(n network.Locked, event network.Event) {
	switch e := event.(type) {
	case network.MarkerMoved:
		read, _ := n.Markers.Get(e.Buffer)
		r.markRead(e.Buffer, read)
	case network.Stopped:
		r.stop()
	}
}

// Status implements [network.Receiver].
func (r *receiver) Status() network.ReceiverStatus { return network.ReceiverStatus{Hidden: true} }
