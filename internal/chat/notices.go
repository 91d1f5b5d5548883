package chat

import (
	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

// A Notice is a problem that Sluice reports until it is solved or dismissed.
type Notice struct {
	ID, Text string
}

// Notices mirrors Sluice's notices about one network.
type Notices struct {
	// List has the newest last.
	List    []Notice
	network *Network
}

func (ns *Notices) fetch() {
	if !ns.network.viaSluice || ns.network.unbound() {
		return
	}
	ns.network.conn.query(wire.New("SLUICE", "NOTICES"), func(replies []engine.Message, _ error) {
		ns.List = nil
		for _, m := range replies {
			if m.Command == "SLUICE" && len(m.Params) == 4 {
				ns.List = append(ns.List, Notice{m.Params[1], m.Params[3]})
			}
		}
	})
}

// Dismiss dismisses a notice on all devices, or every notice if id is "all".
func (ns *Notices) Dismiss(id string) {
	ns.network.conn.query(wire.New("SLUICE", "DISMISS", id), func([]engine.Message, error) { ns.fetch() })
}
