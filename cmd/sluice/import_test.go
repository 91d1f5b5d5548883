package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writeTemp(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestImportRestrictsTheNetworksOfWhoeverIsNoAdministratorHere(t *testing.T) {
	dir := newDataDir(t) // in which al is an ordinary user
	var conf strings.Builder
	for user, admin := range map[string]bool{"al": true, "bo": false, "cy": true} {
		fmt.Fprintf(&conf, "<User %s>\nPass = plain#a-long-password\nAdmin = %v\n<Network lan>\nServer = 127.0.0.1 1\nServer = 127.0.0.1 2\n</Network>\n</User>\n", user, admin)
	}
	path := writeTemp(t, "znc.conf", conf.String())
	tried, done := shell(t, dir, "import", path, "--dry-run"), shell(t, dir, "import", path)
	for user, restricted := range map[string]bool{"al": true, "bo": true, "cy": false} {
		if shown := shell(t, dir, "network", "show", "lan", "--user", user, "--json"); !strings.Contains(shown, fmt.Sprintf(`"restricted":%v`, restricted)) {
			t.Errorf("%s has %s", user, shown)
		}
		remedy := "network set lan --user " + user + " --url irc://127.0.0.1:1 --url irc://127.0.0.1:2"
		if strings.Contains(tried, remedy) != restricted || strings.Contains(done, remedy) != restricted {
			t.Errorf("for %s, the dry run says\n%sand the import\n%s", user, tried, done)
		}
	}
}
