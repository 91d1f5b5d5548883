package simulator

import (
	"time"

	"github.com/ergochat/irc-go/ircmsg"
)

const (
	openingLines = 12
	openingPause = 40 * time.Millisecond
	answerPause  = 1500 * time.Millisecond
)

// chatter is the state of the members' conversation, which runs from the first JOIN of Channel
// until the last client disconnects.
type chatter struct {
	timers  map[*time.Timer]bool // nil while there is no chatter
	next    *time.Timer
	opening int   // lines still to be said quickly
	unused  []int // remarks not yet made, so that none repeats soon
}

// after calls f under the lock, unless the timer has left chatter.timers by then.
func (s *Server) after(d time.Duration, f func()) (timer *time.Timer) {
	timer = time.AfterFunc(d, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.chatter.timers[timer] {
			delete(s.chatter.timers, timer)
			f()
		}
	})
	s.chatter.timers[timer] = true
	return timer
}

func (s *Server) startChatter() {
	if s.opts.Chatter <= 0 || len(s.members) == 0 {
		return
	}
	if s.chatter.timers == nil {
		s.chatter.timers = map[*time.Timer]bool{}
	}
	delete(s.chatter.timers, s.chatter.next)
	s.chatter.opening = openingLines
	s.chatter.next = s.after(openingPause, s.converse)
}

func (s *Server) stopChatter() {
	for timer := range s.chatter.timers {
		timer.Stop()
	}
	s.chatter = chatter{}
	for _, p := range s.members {
		p.channels[Channel] = true
	}
}

// pause returns the time until the next line.
func (s *Server) pause() time.Duration {
	s.chatter.opening--
	if s.chatter.opening > 0 {
		return min(openingPause, s.opts.Chatter)
	}
	return s.opts.Chatter/2 + time.Duration(s.rand.Int64N(int64(s.opts.Chatter))) + 1
}

// speaker picks a member who is present. The first member never leaves.
func (s *Server) speaker() *person {
	for {
		if p := pick(s.rand, s.members); p.away == "" && p.channels[Channel] {
			return p
		}
	}
}

// converse makes one remark, and arranges what follows it.
func (s *Server) converse() {
	if len(s.chatter.unused) == 0 {
		s.chatter.unused = s.rand.Perm(len(remarks))
	}
	remark, p := remarks[s.chatter.unused[0]], s.speaker()
	s.chatter.unused = s.chatter.unused[1:]
	id := s.emit(p.from("PRIVMSG", Channel, remark.text), nil)
	pause := s.pause()
	switch other, luck := s.speaker(), s.rand.IntN(12); {
	case remark.reply != "":
		s.emit(other.from("TAGMSG", Channel), map[string]string{"+typing": "active"})
		s.chatter.next = s.after(pause, func() {
			s.emit(other.from("PRIVMSG", Channel, remark.reply), map[string]string{"+draft/reply": id})
			s.chatter.next = s.after(s.pause(), s.converse)
		})
		return
	case luck < 3:
		s.after(pause/2, func() {
			s.emit(other.from("TAGMSG", Channel), map[string]string{"+draft/reply": id, "+draft/react": pick(s.rand, reactions)})
		})
	case luck == 3 && other.prefixes == "" && s.chatter.opening <= 0:
		other.channels[Channel] = false
		s.emit(other.from("PART", Channel, "back in a moment"), nil)
		s.after(3*pause, func() {
			other.channels[Channel] = true
			s.emit(other.from("JOIN", Channel), nil)
		})
	}
	s.chatter.next = s.after(pause, s.converse)
}

// emit sends m to the clients in Channel, and returns its msgid.
func (s *Server) emit(m ircmsg.Message, tags map[string]string) string {
	id := s.newID()
	m.UpdateTags(tags)
	m.SetTag("msgid", id)
	s.broadcast(m, in(Channel))
	return id
}

// answer has a member respond to the message id, which c sent to target.
func (s *Server) answer(c *client, target, id string) {
	if s.chatter.timers == nil {
		return
	}
	s.after(answerPause, func() {
		text := c.nick + ": " + pick(s.rand, answers)
		if target == Channel {
			s.emit(s.speaker().from("PRIVMSG", Channel, text), map[string]string{"+draft/reply": id})
		} else if p := s.people[target]; p != nil && p.simulated {
			m := p.from("PRIVMSG", c.nick, text)
			m.SetTag("msgid", s.newID())
			c.send(m)
		}
	})
}
