// Package report prints what the replay of a log shows.
package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"example.com/sluice/internal/textio"
	"example.com/sluice/replay"
)

// A View says what to print. The zero value is the summary.
type View struct {
	// JSON prints the final state.
	JSON bool
	// Events and Sent print a timeline as the log plays.
	Events, Sent bool
}

// Run replays a log and prints the view to out. What was skipped is part of
// the summary, and otherwise goes to notes.
func Run(log io.Reader, opts replay.Options, view View, out, notes io.Writer) error {
	p, err := replay.NewPlayer(log, opts)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(out)
	s := summary{player: p, start: p.Now()}
	p.OnEvent, p.OnSent = s.countEvent, func(replay.Sent) {} // by default they would be collected
	if view.Events {
		p.OnEvent = func(e replay.Event) { fmt.Fprintln(w, e.Since(s.start)) }
	}
	if view.Sent {
		p.OnSent = func(line replay.Sent) { fmt.Fprintln(w, line.Since(s.start)) }
	}
	if err := p.ToEnd(); err != nil {
		return errors.Join(w.Flush(), err)
	}
	switch {
	case view.JSON:
		err = textio.EncodeJSON(w, p.Snapshot())
	case view == View{}:
		s.print(w)
		return w.Flush()
	}
	if p.SkippedCount > 0 {
		s.printSkipped(notes)
	}
	return errors.Join(err, w.Flush())
}
