package tests

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/importer"
	"example.com/sluice/tests/rig"
)

// importID returns the ID that "import" has printed.
func importID(t *testing.T, out string) string {
	t.Helper()
	found := regexp.MustCompile(`imports undo (\w+)`).FindStringSubmatch(out)
	if found == nil {
		t.Fatalf("import printed no ID: %q", out)
	}
	return found[1]
}

func writeFileIn(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantIn(t *testing.T, out string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(out, text) {
			t.Errorf("want %q in\n%s", text, out)
		}
	}
}

func TestUndoRemovesOnlyItsOwnImport(t *testing.T) {
	t.Parallel()
	sluice, dir := rig.NewSluice(t), t.TempDir()
	conf := writeFileIn(t, dir, "configs/znc.conf", "Version = 1.8.2\n<User dana>\n Pass = plain#a-long-password\n Nick = dana\n"+
		" <Network home>\n  Server = 127.0.0.1 1\n  <Chan #go>\n  </Chan>\n </Network>\n</User>\n")
	monday := writeFileIn(t, dir, "log/home/#go/2026-01-05.log", "[10:00:00] <bo> monday\n")
	tuesday := writeFileIn(t, dir, "log/home/#go/2026-01-06.log", "[10:00:00] <bo> tuesday\n")
	both := []string{"import", conf, monday, "--user", "dana", "--tz", "UTC"}
	addUser(sluice, "alice")
	users := sluice.Run("user", "list")

	wantIn(t, sluice.Run(append(both, "--dry-run")...), "dana/home #go: 1 line new, 0 already there, from 2026-01-05 10:00 UTC", "nothing has changed")
	wantIn(t, sluice.Run("imports"), "no import")
	if after := sluice.Run("user", "list"); after != users {
		t.Errorf("a dry run changed the users to\n%s", after)
	}

	first := importID(t, sluice.Run(both...))
	second := importID(t, sluice.Run("import", monday, tuesday, "--user", "dana", "--tz", "UTC"))
	if again := sluice.Run(both...); strings.Contains(again, "undo") || strings.Count(sluice.Run("imports"), "\n") != 2 {
		t.Errorf("an import that added nothing is listed: %s", again)
	}
	wantIn(t, sluice.Run("imports"), first, "1 user, 1 network, 1 line", second)
	wantIn(t, sluice.Try("y\n", "imports", "undo", first).Stderr, "add --yes")
	wantIn(t, sluice.Try("", "imports", "undo", "", "--yes").Stderr, "there is no import")

	wantIn(t, sluice.Run("imports", "undo", first, "--yes"), "Deleted 1 line, 0 networks and 0 users", "dana/home, which has history from another import")
	if left := sluice.Run("export", "--user", "dana"); left != "2026-01-06T10:00:00.000Z home #go <bo> tuesday\n" {
		t.Errorf("left %q", left)
	}
	sluice.Run("imports", "undo", second, "--yes")
	wantIn(t, sluice.Run("imports", "undo", first, "--yes"), "the network dana/home", "Deleted 0 lines, 1 network and 1 user")
	wantIn(t, sluice.Run("imports"), "no import")
	if after := sluice.Run("user", "list"); after != users {
		t.Errorf("the users are\n%s", after)
	}
	sluice.Run("check")
}

func TestForgetAsks(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	sluice.RunWithInput("a-long-password\n", "user", "add", "dana", "--password-stdin")
	sluice.Run("network", "add", "home", "irc://127.0.0.1:1")
	sluice.Run("import", "--tz", "UTC", writeFileIn(t, t.TempDir(), "log/home/#go/2026-01-05.log", "[10:00:00] <bo> one\n[11:00:00] <bo> two\n[12:00:00] <bo> three\n"))
	wantIn(t, sluice.Try("y\n", "forget", "#go").Stderr, "add --yes")
	wantIn(t, sluice.Try("", "forget", "go", "--yes").Stderr, "no history of")
	wantIn(t, sluice.Try("", "forget", "#go", "--yes", "--since", "2026-02-01", "--until", "2026-01-01").Stderr, "before --until")
	wantIn(t, sluice.Try("", "forget", "#go", "--yes", "--until", "0001-01-01T00:00:00Z").Stderr, "no history before")

	wantIn(t, sluice.Run("forget", "#GO", "--yes", "--since", "2026-01-05T11:00:00Z", "--until", "2026-01-05T12:00:00Z"), "Deleted 1 line.")
	if left := sluice.Run("export"); strings.Contains(left, "two") || strings.Count(left, "\n") != 2 {
		t.Errorf("left %q", left)
	}
	terminal := sluice.Terminal(120, 10, "forget", "#go")
	terminal.Shows("This deletes 2 lines of #go", "Delete? [y/N]")
	terminal.Enter("y")
	sluice.AwaitOutput("[]", "buffers", "--json")
	sluice.Run("check")
}

func TestUndoOfAnInterruptedImport(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	im := importer.Import{Paths: []string{sojuFixture(t, manySojuMessages(9000))}, Progress: func(_, _ int64) { interrupt() }}
	var result importer.Result
	if err := admin.WithRunner(ctx, sluice.Data, func(r *admin.Runner) (err error) {
		result, err = im.Run(ctx, r)
		return err
	}); !errors.Is(err, context.Canceled) {
		t.Fatalf("the import ended with %v", err)
	}
	wantIn(t, sluice.Run("imports"), result.ID, "4 users, 3 networks, not finished")
	wantIn(t, sluice.Run("imports", "undo", result.ID, "--yes"), "Deleted 2000 lines, 3 networks and 4 users.")
}

func TestForgetWhileServing(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Ergo)
	s.start().Quit()
	s.sluice.AwaitOutput(`"devices":[]`, "status", "--json")
	s.bob.Send("PRIVMSG alice :a private word")
	s.bob.Send("PRIVMSG %s :alice: an indiscretion", channel)
	s.sluice.AwaitOutput("an indiscretion", "notices")

	s.bob.Send("KICK %s alice :another indiscretion", channel)
	s.sluice.AwaitOutput("kicked you from", "export")

	s.sluice.Run("forget", channel, "--yes")
	s.sluice.Run("channel", "join", channel)
	s.bob.Expect(rig.Is("JOIN", channel).From("alice"))
	if notices := s.sluice.Run("notices"); strings.Contains(notices, "indiscretion") {
		t.Errorf("a notice still quotes it: %s", notices)
	}
	s.bouncer.Stop()
	s.bob.Expect(rig.Is("QUIT").From("alice"))
	s.bob.Send("PRIVMSG %s :during the restart", channel)
	s.bouncer = s.sluice.Serve()
	s.sluice.AwaitOutput("during the restart", "export")
	if history := s.sluice.Run("export"); strings.Contains(history, "indiscretion") {
		t.Errorf("it came back from the server:\n%s", history)
	}
	s.attach("laptop").Await(rig.Is("PRIVMSG").Containing("a private word"))
}
