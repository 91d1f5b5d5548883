package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/internal/textio"
	"example.com/sluice/metadata"
	"example.com/sluice/replay"
	"example.com/sluice/wire"
)

// maxRows is the length of a list in the summary. The rest are counted.
const maxRows = 20

// A summary counts the events of a replay, and prints the totals with the final state.
type summary struct {
	player *replay.Player
	start  time.Time

	chat                      int
	lookups, answered, missed int
	whoBatches                int
	who                       []string // the first few
}

func (s *summary) countEvent(e replay.Event) {
	switch event := e.Event.(type) {
	case engine.Message:
		if wire.IsChat(event.Command) {
			s.chat++
		}
	case engine.LookedUp:
		if event.Err == nil {
			s.answered++
		} else if !errors.Is(event.Err, metadata.ErrUnrecorded) {
			s.missed++
		}
		s.lookups++
	case engine.WhoApplied:
		s.whoBatches++
		if len(s.who) < maxRows {
			target, rows := cmp.Or(event.Channel, event.Nicks[0]), textio.Count(len(event.Nicks), "row")
			s.who = append(s.who, fmt.Sprintf("%s\t%s\tat %.3fs", escape(target), rows, e.Time.Sub(s.start).Seconds()))
		}
	}
}

var escape = textio.Escape

func (s *summary) print(out io.Writer) {
	p, state := s.player, s.player.Snapshot()
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer w.Flush() //nolint:errcheck // the caller's writer keeps its error
	fmt.Fprintf(w, "Log: %s in the %s format, over %v; %d of them chat\n", textio.Count(p.Played, "message"), p.Format(), p.Elapsed.Round(time.Second), s.chat)
	if len(p.Connections) > 1 {
		others := make([]string, 0, len(p.Connections))
		for _, c := range p.Connections {
			if c.Name != p.Chosen {
				others = append(others, escape(c.Name)+"\t"+textio.Count(c.Lines, "line"))
			}
		}
		list(w, fmt.Sprintf("Connection: %s; --connection chooses another", escape(p.Chosen)), others, len(others))
	}
	fmt.Fprintf(w, "Nick: %s\n", escape(cmp.Or(state.Nick, "(not shown; give it with --nick)")))
	if err := p.Core().Err(); err != nil {
		fmt.Fprintf(w, "Ended: %s\n", escape(err.Error()))
	}

	var channels, named []string
	for _, c := range state.Channels {
		channels = append(channels, fmt.Sprintf("%s\t%s\t%s", escape(c.Name), textio.Count(len(c.Members), "member"), escape(c.Topic)))
	}
	list(w, fmt.Sprintf("Channels: %d", len(channels)), channels, len(channels))
	for _, u := range state.Users {
		if len(u.Metadata) > 0 {
			named = append(named, strings.Join([]string{escape(u.Nick), escape(u.Metadata[metadata.DisplayName]), escape(u.Metadata[metadata.Avatar])}, "\t"))
		}
	}
	list(w, fmt.Sprintf("People: %d, %d of them with metadata", len(state.Users), len(named)), named, len(named))

	if dialect := p.Core().Profiles().Dialect(); dialect == metadata.None && s.lookups == 0 {
		fmt.Fprintln(w, "Lookups: none, since the log shows no metadata")
	} else {
		fmt.Fprintf(w, "Lookups: %d (%d answered, %d missed, %d not in the log)\n",
			s.lookups, s.answered, s.missed, s.lookups-s.answered-s.missed)
	}
	list(w, fmt.Sprintf("WHO batches: %d", s.whoBatches), s.who, s.whoBatches)
	s.printSkipped(w)
}

func (s *summary) printSkipped(w io.Writer) {
	skipped := slices.SortedFunc(slices.Values(s.player.Skipped), func(a, b replay.LineError) int { return a.Number - b.Number })
	rows := make([]string, len(skipped))
	for i := range skipped {
		rows[i] = escape(skipped[i].Error())
	}
	list(w, fmt.Sprintf("Skipped lines: %d", s.player.SkippedCount), rows, s.player.SkippedCount)
}

// list prints a heading and the first of total rows.
func list(w io.Writer, heading string, rows []string, total int) {
	fmt.Fprintln(w, heading)
	for _, row := range rows[:min(len(rows), maxRows)] {
		fmt.Fprintln(w, "  "+strings.TrimRight(row, "\t"))
	}
	if total > maxRows {
		fmt.Fprintf(w, "  and %d more\n", total-maxRows)
	}
}
