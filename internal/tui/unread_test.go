package tui

import (
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
)

func TestWhatCountsAsUnreadAndWhatRings(t *testing.T) {
	at := time.Unix(1e9, 0)
	talk, mention := line{time: at}, line{time: at, mention: true}
	holding := func(count int) func(*buffer) { return func(b *buffer) { b.unread = make([]*line, count) } }
	for name, c := range map[string]struct {
		line                    line
		replayed, counts, rings bool
		arrange                 func(*buffer)
	}{
		"talk":                    {line: talk, counts: true},
		"a mention":               {line: mention, counts: true, rings: true},
		"our own":                 {line: line{time: at, own: true}},
		"a join":                  {line: line{time: at, kind: movementLine}},
		"the server's buffer":     {line: mention, arrange: func(b *buffer) { b.name = "" }},
		"muted":                   {line: mention, counts: true, arrange: func(b *buffer) { b.muted = true }},
		"on screen":               {line: mention, rings: true, arrange: func(b *buffer) { b.network.view = b }},
		"scrolled away":           {line: talk, counts: true, arrange: func(b *buffer) { b.network.view, b.anchor = b, &line{} }},
		"another window in front": {line: talk, counts: true, arrange: func(b *buffer) { b.network.view, b.network.unfocused = b, true }},
		"replayed":                {line: mention, replayed: true, counts: true, arrange: func(b *buffer) { b.network.view = b }},
		"replayed, read anywhere": {line: talk, replayed: true, arrange: func(b *buffer) { b.marker = at }},
		"replayed, seen here":     {line: talk, replayed: true, arrange: func(b *buffer) { b.seen = at }},
		"late":                    {line: talk, counts: true, arrange: func(b *buffer) { b.marker = at.Add(time.Hour) }},
		"talk at the bound":       {line: talk, arrange: holding(maxUnread)},
		"a mention at that bound": {line: mention, counts: true, rings: true, arrange: holding(maxUnread)},
		"a mention at its own":    {line: mention, rings: true, arrange: holding(2 * maxUnread)},
	} {
		screen := &watchedScreen{SimulationScreen: tcell.NewSimulationScreen("")}
		b := &buffer{name: "#go", network: &network{ui: &ui{screen: screen}}}
		if c.arrange != nil {
			c.arrange(b)
		}
		before := len(b.unread)
		b.noteUnread(&c.line, c.replayed)
		if counts, rings := len(b.unread) > before, screen.bells.Load() > 0; counts != c.counts || rings != c.rings {
			t.Errorf("%s: counts %v, rings %v", name, counts, rings)
		}
	}
}
