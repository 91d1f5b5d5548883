package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"example.com/sluice/internal/textio"
	"example.com/sluice/replay"
)

// A ReplayView says what [Replay] prints. The zero value is the summary.
type ReplayView struct {
	// JSON prints the final state.
	JSON bool
	// Events and Sent print a timeline as the log plays.
	Events, Sent bool
}

// Replay replays a log and prints the view to out. Skipped lines are listed
// in the summary, or for any other view on stderr.
func Replay(log io.Reader, opts replay.Options, view ReplayView, out, stderr io.Writer) error {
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
	case view == ReplayView{}:
		s.print(w)
		return w.Flush()
	}
	if p.SkippedCount > 0 {
		s.printSkipped(stderr)
	}
	return errors.Join(err, w.Flush())
}
