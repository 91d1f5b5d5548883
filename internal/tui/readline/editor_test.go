package readline

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"example.com/sluice/internal/testkit/seeded"
)

var commands = map[string]func(*Editor){
	"left":      func(e *Editor) { e.Move(BackwardChar) },
	"word-left": func(e *Editor) { e.Move(BackwardWord) },
	"word":      func(e *Editor) { e.Move(ForwardWord) },
	"home":      func(e *Editor) { e.Move(BeginningOfLine) },
	"rub":       (*Editor).BackwardDeleteChar,
	"^W":        func(e *Editor) { e.Kill(BackwardField) },
	"^K":        func(e *Editor) { e.Kill(RestOfLine) },
	"kill-word": func(e *Editor) { e.Kill(ForwardWord) },
	"yank":      (*Editor).Yank,
	"pop":       (*Editor).YankPop,
	"^T":        func(e *Editor) { e.Transpose(BackwardChar, ForwardChar) },
	"swap":      func(e *Editor) { e.Transpose(BackwardWord, ForwardWord) },
	"upper":     func(e *Editor) { e.ChangeWord(strings.ToUpper) },
	"title":     func(e *Editor) { e.ChangeWord(Capitalize) },
	"undo":      (*Editor).Undo,
	"redo":      (*Editor).Redo,
	"up":        func(e *Editor) { e.Recall(1) },
	"down":      func(e *Editor) { e.Recall(-1) },
	"^R":        func(e *Editor) { e.Search(1) },
	"^S":        func(e *Editor) { e.Search(-1) },
	"^G":        (*Editor).Abort,
	"tab":       func(e *Editor) { e.Complete(1, names) },
	"backtab":   func(e *Editor) { e.Complete(-1, names) },
	"send":      func(e *Editor) { e.Commit() },
	"forget":    func(e *Editor) { e.Forget("IDENTIFY me hunter2") },
}

func names(string, bool) []Candidate {
	return []Candidate{{Text: "amy"}, {Text: "anna"}, {Text: "ava"}}
}

// do runs a command, or else types the step a character at a time.
func (e *Editor) do(step string) {
	if command := commands[step]; command != nil {
		command(e)
		return
	}
	for _, r := range step {
		e.Insert(string(r))
	}
}

func TestCommands(t *testing.T) {
	for _, c := range [][2]string{
		{"a👩‍👩‍👧🇫🇷🇩🇪,rub,left", "a👩‍👩‍👧|🇫🇷"},
		{"ae\u0301,rub", "a|"},
		{"a b/c,word-left", "a b/|c"},
		{"a b/c,^W", "a |"},
		{"one two three,^W,^W,x,yank", "one xtwo three|"},
		{"one two,home,kill-word,kill-word,yank,yank", "one twoone two|"},
		{"one,^W,two,^W,yank,pop", "one|"},
		{"one,^W,two,^W,yank,pop,pop", "two|"},
		{"one,^W,two,^W,yank,pop,undo", "|"},
		{"one,^W,two,pop", "two|"},
		{"a\nb,home,left,^K", "a|b"},
		{"teh,^T", "the|"},
		{"abc,left,left,^T", "ba|c"},
		{"ab,home,^T", "|ab"},
		{"one; two!,swap", "two; one|!"},
		{"one,swap", "one|"},
		{"élan VITAL,home,upper,title", "ÉLAN Vital|"},
		{"one two,undo", "one |"},
		{"one two,^W,undo", "one two|"},
		{"one two,undo,undo,undo,redo,redo", "one two|"},
		{"one,undo,x,redo", "x|"},
		{"a,tab,tab", "anna|"},
		{"a,backtab", "ava|"},
		{"a,tab,tab,backtab", "amy|"},
		{"a,tab,tab,undo", "a|"},
		{"one,send,two,send,draft,up,up,up", "one|"},
		{"one,send,draft,up,down,down", "draft|"},
		{"Cat a,send,dog,send,cat b,send,^R,cat", "cat| b"},
		{"Cat a,send,dog,send,cat b,send,^R,cat,^R,^R", "Cat| a"},
		{"Cat a,send,dog,send,cat b,send,^R,cat,^R,^S", "cat| b"},
		{"Cat a,send,cat b,send,^R,Cat", "Cat| a"},
		{"dog,send,cat,send,^R,dx,rub,o", "do|g"},
		{"dog,send,draft,^R,do,^G", "draft|"},
		{"hi,send,/ns IDENTIFY me hunter2,send,forget,up", "hi|"},
		{"hunter2,^W,send,forget,yank", "|"},
		{"hunt,^W,send,forget,yank", "|"},
		{"pass=hunter2!,^W,forget,yank,undo,undo", "|"},
		{"something,^W,hunter2,^W,send,forget,yank,pop", "something|"},
	} {
		var e Editor
		for step := range strings.SplitSeq(c[0], ",") {
			e.do(step)
		}
		if got := e.text[:e.cursor] + "|" + e.text[e.cursor:]; got != c[1] {
			t.Errorf("%q gives %q, want %q", c[0], got, c[1])
		}
	}
}

func TestRowsWrapAtSpacesAndScroll(t *testing.T) {
	var e Editor
	expect := func(x, y int, want ...string) {
		t.Helper()
		view := e.View(8, 3)
		var rows []string
		for _, r := range view.Rows {
			rows = append(rows, e.text[r.Start:r.End])
		}
		if !slices.Equal(rows, want) || view.X != x || view.Y != y {
			t.Fatalf("got %q with the cursor at %d, %d", rows, view.X, view.Y)
		}
	}
	e.do("earlier")
	e.Commit()
	e.Set("one two three\n日本語です")
	expect(4, 2, "three\n", "日本語", "です")
	e.Recall(1)
	e.Recall(1)
	expect(4, 0, "three\n", "日本語", "です")
	e.Recall(1)
	expect(4, 0, "one two ", "three\n", "日本語")
	e.Recall(1)
	expect(7, 0, "earlier")
}

func TestAnyCommandsKeepTheLayoutRightAndCanBeUndone(t *testing.T) {
	steps := []string{"a", "word ", " ", "\n", "日本", "e\u0301", "\x02", "🇫🇷", "averylongword"}
	for name := range commands {
		steps = append(steps, name)
	}
	slices.Sort(steps)
	seeded.Check(t, 300, func(t *rapid.T) {
		var e Editor
		width := rapid.IntRange(1, 12).Draw(t, "width")
		for _, step := range rapid.SliceOfN(rapid.SampledFrom(steps), 20, 80).Draw(t, "steps") {
			e.do(step)
			if !utf8.ValidString(e.text[:e.cursor]) || !utf8.ValidString(e.text) {
				t.Fatalf("a character of %q is split", e.text)
			}
			fresh := Editor{text: e.text, cursor: e.cursor}
			if got, want := e.View(width, 1000), fresh.View(width, 1000); !slices.Equal(got.Rows, want.Rows) || got.X >= max(width, 3) {
				t.Fatalf("%q is laid out as %v, want %v", e.text, got, want)
			}
		}
		text, changes := e.text, len(e.changes.done)
		for _, command := range []func(){e.Undo, e.Redo} {
			for range changes {
				command()
			}
		}
		if e.text != text {
			t.Fatalf("undoing and redoing %q gives %q", text, e.text)
		}
	})
}
