package bouncer

import (
	"net"
	"testing"
	"time"

	"example.com/sluice/wire"
)

// dialIn connects the device name by way of a listener's checks, and has it log in.
func (s *scene) dialIn(name, login string) *scene {
	ours, theirs := net.Pipe()
	s.peers[name] = newPeer(theirs)
	s.bouncer.running.Go(func() { s.bouncer.Acceptor.admit(s.bouncer.ctx, ours, &listenPolicy{}, nil) })
	_, _ = theirs.Write([]byte("PASS " + login + "\r\nNICK x\r\nUSER x 0 * :x\r\n")) // a refusal cuts it short
	return s.run("wait 0s")
}

func TestUpgradeIsRefusedIfItsPipesWouldRunOutOfFileDescriptors(t *testing.T) {
	play(t, func(s *scene) {
		// A network with any STS policy counts as having TLS.
		s.bouncer.store.Tables(1).QueuePolicies([]wire.Policy{{Host: "other.test", Port: "6697", Expires: time.Now().Add(time.Hour)}})
		budget := &s.run("restart").inChannel(stateCaps).bouncer.env.Budget
		budget.Fit(64) // 44 connections, of which the network has one
		for open := 1; open < 44; open++ {
			if err := s.bouncer.CheckHandOver(); (err != nil) != (open > 42) {
				t.Fatalf("with %d open: %v", open, err)
			}
			_, err := budget.Admit()
			s.ok(err)
		}
	})
}

func TestDevicesLeaveFileDescriptorsForOthers(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).withNeighbour()
		budget := &s.bouncer.env.Budget
		budget.Fit(64) // scarce past 4 connections, none outgoing past 24, and none at all past 44
		for _, name := range "MNOPQRST" {
			s.dialIn(string(name), "al:pass:word").runf("%c<< 001 ...", name)
		}
		s.dialIn("A", "al:pass:word").run("A<< 464 ...too many connections")
		s.dialIn("B", "eve:hers").run("B<< 001 ...")
		for range 44 - 11 {
			_, err := budget.Admit()
			s.ok(err)
		}
		s.dialIn("C", "eve:hers").run("C< ERROR :Too many connections...")
		s.hasLogged("refusing connections")
		s.run("M.cut").dialIn("D", "eve:hers").run("D<< 001 ...")
	})
}
