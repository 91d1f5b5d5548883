package tui

import (
	"io"
	"os"
	"strings"

	"github.com/gdamore/tcell/v2"

	"example.com/sluice/internal/tui/graphics"
)

// A terminal sends the escape sequences that tcell has no call for. Use it only between frames.
type terminal struct {
	out    io.Writer
	getenv func(string) string
}

func terminalOf(screen tcell.Screen) terminal {
	if tty, ok := screen.Tty(); ok {
		return terminal{tty, os.Getenv}
	}
	return terminal{io.Discard, os.Getenv}
}

func (t terminal) write(sequence string) {
	_, _ = io.WriteString(t.out, sequence) // a terminal that has gone ends the input too
}

// passThrough sends a sequence to the terminal that tmux runs in, if tmux has allow-passthrough on, or else like write.
func (t terminal) passThrough(sequence string) {
	if t.getenv("TMUX") != "" {
		sequence = graphics.ThroughTmux(sequence)
	}
	t.write(sequence)
}

// notify asks for a desktop notification. A terminal that knows both sequences would show two, so only one is sent.
func (t terminal) notify(title, text string) {
	// In both, a semicolon ends a field.
	field := func(s string) string { return strings.ReplaceAll(oneLine(s), ";", ",") }
	if name := t.getenv("TERM"); strings.HasPrefix(name, "rxvt") || t.getenv("VTE_VERSION") != "" || t.getenv("KONSOLE_VERSION") != "" {
		t.passThrough("\x1b]777;notify;" + field(title) + ";" + field(text) + "\a")
	} else {
		t.passThrough("\x1b]9;" + field(title+": "+text) + "\a")
	}
}
