package tui

import (
	"testing"

	"github.com/gdamore/tcell/v2"

	"example.com/sluice/internal/tui/graphics"
)

// BenchmarkChannelList measures from key to frame in a list of 50,000 channels.
func BenchmarkChannelList(b *testing.B) {
	u, _ := crowded(b, graphics.Blocks)
	if err := execute(u, "/list"); err != nil {
		b.Fatal(err)
	}
	table := u.overlay.(*tablePage).table
	for table.Loading {
		(<-u.chat.Loop.Calls())()
	}
	if table.Len() <= 50_000 {
		b.Fatalf("%d rows: %v", table.Len(), table.Err)
	}
	for _, c := range []struct {
		name string
		keys []tcell.Key
	}{
		{"scrolling", []tcell.Key{tcell.KeyPgDn}},
		{"sorting", []tcell.Key{tcell.KeyTab, tcell.KeyBacktab}},
		{"filtering", []tcell.Key{tcell.KeyRune, tcell.KeyRune, tcell.KeyBackspace, tcell.KeyBackspace}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				u.handleInput(tcell.NewEventKey(c.keys[i%len(c.keys)], rune("s/"[i%2]), 0))
				drawFrame(u)
			}
		})
	}
}
