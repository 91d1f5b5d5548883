// Package script holds the parts of a test that reads like a conversation.
package script

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// A Step is one line of a script: a verb, and all that follows its space.
type Step struct {
	Line       int
	Verb, Rest string
}

func (s Step) String() string { return fmt.Sprintf("line %d: %s %s", s.Line, s.Verb, s.Rest) }

// Steps yields the lines of a script that are neither blank nor a comment, which begins with #.
func Steps(text string) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			line = strings.TrimRight(strings.TrimLeft(line, " \t"), "\r\n")
			verb, rest, _ := strings.Cut(line, " ")
			if verb != "" && verb[0] != '#' && !yield(Step{number, verb, rest}) {
				return
			}
		}
	}
}

// Match reports whether text is pattern, in which ... stands for anything.
func Match(pattern, text string) bool {
	first, pattern, wild := strings.Cut(pattern, "...")
	text, ok := strings.CutPrefix(text, first)
	if !ok || !wild {
		return ok && text == ""
	}
	parts := strings.Split(pattern, "...")
	for _, part := range parts[:len(parts)-1] {
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, parts[len(parts)-1])
}

// Lines is what one party has said and the script has yet to account for.
type Lines []string

// Next takes the first line, which must match pattern.
func (l *Lines) Next(pattern string) error {
	if len(*l) == 0 || !Match(pattern, (*l)[0]) {
		return l.got()
	}
	*l = (*l)[1:]
	return nil
}

// Find takes every line up to and including the first that matches pattern.
func (l *Lines) Find(pattern string) error {
	i := l.index(pattern)
	if i < 0 {
		return l.got()
	}
	*l = (*l)[i+1:]
	return nil
}

// None checks that no line matches pattern.
func (l *Lines) None(pattern string) error {
	if l.index(pattern) >= 0 {
		return l.got()
	}
	return nil
}

func (l *Lines) index(pattern string) int {
	return slices.IndexFunc(*l, func(line string) bool { return Match(pattern, line) })
}

func (l *Lines) got() error {
	if len(*l) == 0 {
		return errors.New("got nothing")
	}
	return fmt.Errorf("got:\n\t%s", strings.Join((*l)[:min(len(*l), 40)], "\n\t"))
}
