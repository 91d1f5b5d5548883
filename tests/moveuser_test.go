package tests

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"example.com/sluice/internal/simulator"
	"example.com/sluice/tests/rig"
)

func TestUserMovesIntoAnotherRunningBouncer(t *testing.T) {
	t.Parallel()
	s, server := simulatedScene(t, 0, simulator.Channel)
	dir := t.TempDir()
	file, backup := filepath.Join(dir, "notes.txt"), filepath.Join(dir, "alice.backup")
	if err := os.WriteFile(file, []byte("my notes"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.sluice.Run("upload", file)
	s.sluice.Run("user", "role", "alice", "admin")
	s.sluice.Run("ignore", "add", "*!*@spam.example", "--network", "test")
	devicePassword := regexp.MustCompile(`sluice-\w+`).FindString(s.sluice.Run("device", "add", "phone"))
	s.sluice.Run("send", simulator.Channel, "mine")
	server.Send(":bo!u@h PRIVMSG #demo :missed")
	server.Send(":eve!u@spam.example PRIVMSG #demo :spam")
	s.sluice.AwaitOutput("spam", "export")
	s.sluice.Run("user", "disable", "alice")
	s.sluice.Run("backup", backup, "--user", "alice")
	s.bouncer.Stop()

	other := rig.NewSluice(t)
	addUser(other, "host")
	other.Run("network", "add", "own", "irc://127.0.0.1:1", "--disabled")
	bouncer := other.ServeWith("--listen", "http://127.0.0.1:0")
	whole, _ := os.ReadFile(backup)
	for input, want := range map[string]string{"": "empty", string(whole[:len(whole)/2]): "cut short"} {
		expectMentions(t, other.Try(input, "restore", "-", "--user", "alice").Stderr, want)
	}
	expectMentions(t, other.Try("", "restore", backup, "--user", "dana").Stderr, `has ["alice"]`)
	expectMentions(t, other.Run("restore", backup, "--user", "alice"), "1 network and 1 upload", "not an administrator", "user enable alice")
	expectMentions(t, other.Try("", "restore", backup, "--user", "alice").Stderr, "already exists")

	// The server is on loopback, which only the old machine's administrator has approved.
	expectMentions(t, other.Run("network", "show", "test", "--user", "alice"), "to public addresses")
	url := regexp.MustCompile(`irc://\S+`).FindString(other.Run("network", "show", "test", "--user", "alice"))
	other.Run("network", "set", "test", "--user", "alice", "--url", url)
	expectMentions(t, other.Try("", "send", "--user", "alice", simulator.Channel, "early").Stderr, "disabled")
	expectMentions(t, other.Try("", "watch", "--user", "alice").Stderr, "disabled")
	other.Run("user", "enable", "alice")
	other.Run("send", "--user", "alice", simulator.Channel, "moved")
	phone := rig.Dial(t, bouncer.Addr, "phone")
	phone.Register(rig.Login{Nick: "alice", Account: "alice", Password: devicePassword})
	phone.Expect(rig.Played(simulator.Channel, "missed"))
	phone.Expect(rig.Played(simulator.Channel, "moved"))
	if spam := phone.Seen(rig.Played(simulator.Channel, "spam")); len(spam) > 0 {
		t.Errorf("the rule has not moved: %v", spam)
	}
	link := regexp.MustCompile(`http://[^"]+`).FindString(other.Run("upload", "list", "--user", "alice", "--json"))
	if status, body := get(t, link); status != http.StatusOK || body != "my notes" {
		t.Errorf("%s gives %d %q", link, status, body)
	}
	other.Run("check")
}

func TestUserComesOutOfEveryReleasedFormat(t *testing.T) {
	t.Parallel()
	backups, _ := filepath.Glob("testdata/format*/backup")
	for _, backup := range backups {
		sluice := rig.NewSluice(t)
		addUser(sluice, "host")
		sluice.Run("restore", backup, "--user", "alice")
		want, _ := os.ReadFile(filepath.Join(filepath.Dir(backup), "search.txt"))
		if got := sluice.Run("search", "本語", "--user", "alice"); got != string(want) || len(want) == 0 {
			t.Errorf("%s gives %q", backup, got)
		}
	}
}

func TestServeWritesABackupThatRestores(t *testing.T) {
	t.Parallel()
	sluice, dir := rig.NewSluice(t), t.TempDir()
	addUser(sluice, "alice")
	sluice.ServeWith("--backup-dir", dir).AwaitLog("wrote a backup")
	backups, _ := filepath.Glob(filepath.Join(dir, "sluice-*.backup"))
	restored := rig.NewSluice(t)
	restored.Run(append([]string{"restore"}, backups...)...)
	expectMentions(t, restored.Run("user", "list"), "alice")
}
