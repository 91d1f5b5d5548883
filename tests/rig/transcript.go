package rig

import (
	"strings"
	"testing"
	"time"
)

// transcriptTail is how many lines of each transcript a failed test shows.
const transcriptTail = 200

// A transcript is the record of one connection or process, kept for whoever
// has to explain a failure.
type transcript struct {
	name  string
	lines feed[string]
}

func (t *transcript) note(mark, line string) {
	now := time.Now().Format("15:04:05.000")
	t.lines.add(now + " " + mark + " " + strings.TrimRight(line, "\r\n"))
}

func (t *transcript) logIfFailed(tb testing.TB) {
	tb.Helper()
	if !tb.Failed() {
		return
	}
	all := t.lines.all()
	tail := all[max(0, len(all)-transcriptTail):]
	tb.Logf("%s, last %d of %d lines:\n%s", t.name, len(tail), len(all), strings.Join(tail, "\n"))
}
