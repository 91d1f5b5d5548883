package tests

import (
	"slices"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

func expectMentions(t *testing.T, output string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			t.Errorf("want %q in:\n%s", phrase, output)
		}
	}
}

func expectRefusal(t *testing.T, result rig.Result, phrases ...string) {
	t.Helper()
	if result.ExitCode == 0 || result.Stdout != "" || strings.Count(result.Stderr, "\n") != 1 {
		t.Errorf("want a failure in one line of standard error, got %+v", result)
	}
	expectMentions(t, result.Stderr, phrases...)
}

// lists reports whether word stands on its own in a command's output.
func lists(output, word string) bool {
	return slices.Contains(strings.Fields(output), word)
}
