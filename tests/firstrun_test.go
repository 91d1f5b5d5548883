package tests

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

func TestFirstRun(t *testing.T) {
	t.Parallel()
	const announcement = "Created the user "
	sluice := rig.NewSluice(t)
	bouncer := sluice.Serve()
	user := strings.TrimSuffix(strings.TrimPrefix(bouncer.AwaitOutput(announcement), announcement), ".")

	passwordFile := filepath.Join(sluice.Data, "first-password")
	for path, want := range map[string]fs.FileMode{sluice.Data: 0o700, passwordFile: 0o600} {
		info, err := os.Stat(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has mode %v, want %v", path, got, want)
		}
	}

	contents, err := os.ReadFile(passwordFile)
	if err != nil {
		t.Fatal(err)
	}
	firstPassword := strings.TrimSpace(string(contents))
	if !admits(t, bouncer, user, firstPassword) {
		t.Error("the first password was refused")
	}

	bouncer.Stop()
	if !admits(t, sluice.Serve(), user, firstPassword) {
		t.Error("the first password was refused after a restart")
	}
}
