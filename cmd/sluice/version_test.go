package main

import (
	"os"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"
)

func TestVersionIsTheChangelogsTopHeading(t *testing.T) {
	changelog, err := os.ReadFile("../../CHANGELOG.md")
	if err != nil {
		t.Fatal(err)
	}
	heading := regexp.MustCompile(`(?m)^## (.*)$`).FindSubmatch(changelog)
	if heading == nil {
		t.Fatal("the changelog has no release")
	}
	got, _, _ := strings.Cut(strings.TrimSpace(shell(t, t.TempDir(), "--version=true")), "+")
	if want := "sluice version v" + string(heading[1]); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestVersionNamesTheCommit(t *testing.T) {
	revision := debug.BuildSetting{Key: "vcs.revision", Value: "0a1b2c3d4e5f60718293a4b5c6d7e8f901234567"}
	for want, settings := range map[string][]debug.BuildSetting{
		"":               {{Key: "GOOS", Value: "linux"}},
		"+0a1b2c3":       {revision, {Key: "vcs.modified", Value: "false"}},
		"+0a1b2c3.dirty": {revision, {Key: "vcs.modified", Value: "true"}},
	} {
		if got := commitSuffix(settings); got != want {
			t.Errorf("%v gives %q, want %q", settings, got, want)
		}
	}
}
