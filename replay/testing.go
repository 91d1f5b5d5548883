package replay

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/sluice/internal/textio"
)

// TB is the part of testing.TB that this package uses.
type TB interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// UpdateVariable is the environment variable that, when set to 1, makes [Golden] write its files.
const UpdateVariable = "SLUICE_UPDATE_GOLDEN"

// A Test is a [Player] that fails a test in place of returning an error.
type Test struct {
	*Player
	t        TB
	timeline strings.Builder
}

// Open returns a Test at the start of the log at path. It takes at most one Options.
func Open(t TB, path string, opts ...Options) *Test {
	t.Helper()
	r := &Test{t: t}
	file, err := os.Open(path)
	r.check(err)
	t.Cleanup(func() { _ = file.Close() })
	var options Options
	if len(opts) > 0 {
		options = opts[0]
	}
	r.Player, err = NewPlayer(file, options)
	r.check(err)

	start, onEvent, onSent := r.Now(), r.OnEvent, r.OnSent
	r.OnEvent = func(e Event) { onEvent(e); r.timeline.WriteString(e.Since(start) + "\n") }
	r.OnSent = func(line Sent) { onSent(line); r.timeline.WriteString(line.Since(start) + "\n") }
	return r
}

// ToLine is [Player.ToLine].
func (r *Test) ToLine(number int) *Test { r.t.Helper(); return r.check(r.Player.ToLine(number)) }

// ToTime is [Player.ToTime].
func (r *Test) ToTime(t time.Time) *Test { r.t.Helper(); return r.check(r.Player.ToTime(t)) }

// Wait is [Player.Wait].
func (r *Test) Wait(d time.Duration) *Test { r.t.Helper(); return r.check(r.Player.Wait(d)) }

// ToEnd is [Player.ToEnd].
func (r *Test) ToEnd() *Test { r.t.Helper(); return r.check(r.Player.ToEnd()) }

// Timeline returns the events and the engine's lines so far, in order, one a line.
func (r *Test) Timeline() string { return r.timeline.String() }

func (r *Test) check(err error) *Test {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("replay: %v", err)
	}
	return r
}

// Golden fails the test unless got is what the file at path holds, line endings
// aside. With [UpdateVariable] set to 1 it writes the file instead.
func Golden(t TB, path, got string) {
	t.Helper()
	if os.Getenv(UpdateVariable) == "1" {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(got), 0o666)); err != nil {
			t.Fatalf("replay: %v", err)
		}
		return
	}
	want, err := textio.ReadFile(path)
	if err != nil {
		t.Fatalf("replay: %v; run with %s=1 to write it", err, UpdateVariable)
	}
	wantLines, gotLines := splitLines(want), splitLines(got)
	for i := range min(len(wantLines), len(gotLines)) {
		if wantLines[i] != gotLines[i] {
			t.Fatalf("%s:%d differs; run with %s=1 to accept it\n got: %s\nwant: %s", path, i+1, UpdateVariable, gotLines[i], wantLines[i])
		}
	}
}

// splitLines adds a last line, so that a text which is cut short differs in one.
func splitLines(text string) []string {
	text = strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	return append(strings.Split(text, "\n"), "(the end)")
}
