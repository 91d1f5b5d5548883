package rules

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"

	"golang.org/x/text/unicode/norm"
)

// maxPatternSteps bounds a compiled pattern, and so its cost for each byte of a message. a{100} takes 100.
const maxPatternSteps = 500

// A pattern is a regular expression that disregards case, unless it says (?-i).
type pattern struct {
	*regexp.Regexp
	// Every text that matches has one of literals, once it is folded. It is nil if there are no such.
	literals []string
}

func compilePattern(source string) (*pattern, error) {
	source = norm.NFC.String(source)
	tree, err := syntax.Parse(source, syntax.Perl|syntax.FoldCase)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("the pattern is not valid RE2: %s: %s", bad.Code, bad.Expr)
	} else if err != nil {
		return nil, err
	}
	if program, err := syntax.Compile(tree.Simplify()); err != nil || len(program.Inst) > maxPatternSteps {
		return nil, fmt.Errorf("the pattern is too large: with its repetitions written out, it may have %d steps", maxPatternSteps)
	}
	re, err := regexp.Compile("(?i)" + source)
	if err != nil {
		return nil, err
	}
	if re.MatchString("") {
		return nil, errors.New("the pattern matches empty text; to be told of every message, set the buffer to notify for all")
	}
	return &pattern{re, requiredLiterals(tree)}, nil
}

// requiredLiterals returns folded strings of which each match of re has one, or nil if it knows of none.
func requiredLiterals(re *syntax.Regexp) (literals []string) {
	switch re.Op {
	case syntax.OpLiteral:
		return []string{fold(string(re.Rune))}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpRepeat:
		if re.Op != syntax.OpRepeat || re.Min > 0 {
			return requiredLiterals(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if other := requiredLiterals(sub); shortest(other) > shortest(literals) {
				literals = other
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			other := requiredLiterals(sub)
			if other == nil {
				return nil
			}
			literals = append(literals, other...)
		}
	default:
	}
	return literals
}

func shortest(literals []string) int {
	if literals == nil {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b string) int { return len(a) - len(b) }))
}
