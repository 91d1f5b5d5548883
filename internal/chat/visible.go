package chat

import (
	"slices"
	"strings"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// ScrollPause is how long scrolling must stop before the people on screen are looked up.
const ScrollPause = 250 * time.Millisecond

// Visible has the profiles of the people on screen looked up, but not of those who only scroll past.
type Visible struct {
	client           *Client
	nicks            []string
	scrolled         bool
	pause, remainder timer
}

// Scrolled says that the user has moved the list, so that the next Set starts the pause again.
func (v *Visible) Scrolled() { v.scrolled = true }

// Set says who is on screen in the current buffer, top first. Call it after each frame.
func (v *Visible) Set(nicks []string) {
	if !slices.Equal(nicks, v.nicks) {
		v.nicks = nicks
		// Joins and parts move the rows too. They do not restart the pause, or a busy channel would never be looked up.
		if n := v.client.Current.Network; v.scrolled || !v.pause.pending() {
			v.remainder.stop()
			v.pause.reset(v.client.Loop, ScrollPause, func() { v.report(n, v.nicks) })
		}
	}
	v.scrolled = false
}

// leave is called just before the user moves to another buffer.
func (v *Visible) leave(from, to *Network) {
	if from != to {
		v.report(from, nil)
	}
	v.nicks, v.scrolled = nil, true
}

func (v *Visible) report(n *Network, nicks []string) {
	// One report can name only so many, so a tall list needs another when those are done.
	count := min(len(nicks), metadata.MaxVisible)
	switch {
	case n != v.client.Current.Network || !n.ready || n.unbound():
		return
	case n.viaSluice:
		for len(strings.Join(nicks[:count], " ")) > wire.MaxBody-len("SLUICE VISIBLE :\r\n") {
			count--
		}
		n.conn.query(wire.New("SLUICE", "VISIBLE", strings.Join(nicks[:count], " ")), nil)
	default:
		n.conn.client.Do(func(core *engine.Core) { core.Profiles().Visible(visibleAsker, nicks[:count]) })
	}
	if count > 0 && count < len(nicks) {
		v.remainder.reset(v.client.Loop, time.Duration(count+5)*metadata.Interval, func() { v.report(n, nicks[count:]) })
	}
}
