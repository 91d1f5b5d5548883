package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sluice/internal/admin"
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

func TestDryRunWarnsOnlyIfTheHistoryWouldPassItsLimit(t *testing.T) {
	logs := t.TempDir()
	for day := range 28 {
		var log strings.Builder
		for i := range 40 {
			fmt.Fprintf(&log, "[10:00:%02d] <bo> the checksum of this build is %.8x\n", i, sha256.Sum256(fmt.Append(nil, day, i)))
		}
		if err := os.WriteFile(filepath.Join(logs, fmt.Sprintf("2026-02-%02d.log", day+1)), []byte(log.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	importLogs := []string{"import", logs, "--network", "home", "--buffer", "#builds"}
	imported := newDataDir(t)
	shell(t, imported, importLogs...)
	var after admin.Usage
	if err := json.Unmarshal([]byte(shell(t, imported, "user", "show", "al", "--json")), &after); err != nil || after.HistoryBytes == 0 {
		t.Fatalf("the use is %+v, %v", after, err)
	}
	warns := func(dir string, limit int64) bool {
		shell(t, dir, "user", "set", "al", "--history", fmt.Sprint(limit))
		return strings.Contains(shell(t, dir, append(importLogs, "--dry-run")...), "user set al --history")
	}
	dir := newDataDir(t)
	startBouncer(t, dir)
	if !warns(dir, after.HistoryBytes*95/100) {
		t.Error("no warning, though the limit is 5% too low")
	}
	if warns(dir, after.HistoryBytes*105/100) {
		t.Error("a warning, though 5% of the limit would be left")
	}
	if warns(imported, after.HistoryBytes/2) {
		t.Error("a warning, though nothing would be added")
	}
}
