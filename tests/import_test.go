package tests

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

const zncLog = "znc-log-lobby-2027-01-02.log"

// importSample imports a log, written an hour east of UTC, into #lobby.
func importSample(t *testing.T, sluice *rig.Sluice, name string) (added, known int) {
	t.Helper()
	path := filepath.Join("..", "internal", "importer", "chatlog", "testdata", name)
	out := sluice.Run("import", path, "--network", "test", "--buffer", "#lobby", "--tz", "Europe/Paris")
	const report = "Imported %d messages and events from 1 file, with local times in Europe/Paris; %d were already there."
	if _, err := fmt.Sscanf(out, report, &added, &known); err != nil || !strings.Contains(out, "Skipped ") {
		t.Fatalf("import printed %q (%v)", out, err)
	}
	return added, known
}

func TestImportTwice(t *testing.T) {
	t.Parallel()
	for name, line := range map[string]string{
		zncLog:                     "2027-01-02T13:59:09.000Z test #lobby <ivy42> ça marche chez moi [19]\n",
		"weechat-lobby.weechatlog": "2027-01-02T14:00:57.000Z test #lobby <max_w> 日本語もOK 🎉 [55]\n",
		"irssi-autolog-lobby.log":  "2027-01-02T14:01:00.000Z test #lobby * gus_w waves [70]\n",
	} {
		for state, serving := range stoppedAndServing {
			t.Run(name+"/"+state, func(t *testing.T) {
				t.Parallel()
				s := newScene(t, rig.InspIRCd)
				s.sluice.Run("network", "add", "test", s.link.URL())
				if serving {
					s.sluice.Serve()
				}

				added, known := importSample(t, s.sluice, name)
				first := s.sluice.Run("export", "--buffer", "#lobby")
				if known != 0 || strings.Count(first, "\n") != added || !strings.Contains(first, line) {
					t.Errorf("added %d and knew %d; want %q in\n%s", added, known, line, first)
				}
				if again, known := importSample(t, s.sluice, name); again != 0 || known != added {
					t.Errorf("the second import added %d and knew %d of %d", again, known, added)
				}
				if second := s.sluice.Run("export", "--buffer", "#lobby"); second != first {
					t.Errorf("the second import changed history to\n%s", second)
				}
			})
		}
	}
}

func TestImportSaysWhenItTakesTheOnlyNetwork(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	sluice.Run("network", "add", "test", "ircs://irc.invalid", "--disabled")
	result := sluice.Try("", "import", filepath.Join("..", "internal", "importer", "chatlog", "testdata", zncLog), "--buffer", "#lobby")
	expectMentions(t, result.Stderr, "These went to test")
}

// writeTree makes a folder of files, each named by its path in it.
func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestOddFilesDoNotStopAFolder(t *testing.T) {
	t.Parallel()
	const stamp = "2024-03-01 03:04:05\t"
	var rotated strings.Builder
	zip := gzip.NewWriter(&rotated)
	if _, err := io.WriteString(zip, stamp+"bo\tfrom the archive\n"); errors.Join(err, zip.Close()) != nil {
		t.Fatal(err)
	}
	odd := map[string]string{
		"core.weechat.weechatlog":      stamp + "\tWelcome to WeeChat\n",
		"irc.gone.#den.weechatlog":     stamp + "bo\tof a network that is not here\n",
		"irc.test.#empty.weechatlog":   "",
		"irc.test.#cr.weechatlog":      stamp + "bo\ta\r" + stamp + "bo\tb\r",
		"irc.test.#bad.weechatlog.gz":  "not gzip at all",
		"irc.test.#bad.weechatlog.zst": "not zstd at all",
		"#undated.log":                 "[03:04:05] <bo> when?\n",
		"notes.txt":                    "milk\n",
	}
	files := maps.Clone(odd)
	files["irc.test.#den.weechatlog"] = stamp + "→\tbo (u@h) has joined #den\n" + stamp + "--\tTopic for #den is \"a\"\n" + stamp + "--\tTopic for #den is \"b\"\ntorn\n"
	files["irc.test.#den.weechatlog.1.gz"] = rotated.String()
	folder := writeTree(t, files)
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	sluice.Run("network", "add", "test", "ircs://irc.invalid", "--disabled")

	if named := sluice.Try("", "import", folder, filepath.Join(folder, "notes.txt")); named.ExitCode == 0 || sluice.Run("export") != "" {
		t.Errorf("a named file that is no log gave %+v", named)
	}
	result := sluice.Try("", "import", folder, "--tz", "UTC")
	expectMentions(t, result.Stdout, "Imported 2 messages and events from 2 files", "Passed over 8 files",
		"Skipped 3 lines", `2 lines like "Topic for …", the first at `+folder+"/irc.test.#den.weechatlog:2", "1 line with no time")
	for name := range odd {
		expectMentions(t, result.Stderr, "Passed over "+filepath.Join(folder, name)+": ")
	}
	expectMentions(t, sluice.Run("export"), "#den <bo> from the archive", "bo joined")
	if result.ExitCode != 0 {
		t.Errorf("import gave %+v", result)
	}
}

func TestMistypedDataFolder(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	for _, args := range [][]string{{"status"}, {"export"}, {"user", "list"}, {"compact"}, {"network", "add", "test", "ircs://irc.invalid"}} {
		result := sluice.Try("", args...)
		expectMentions(t, result.Stderr, "no Sluice data in "+sluice.Data)
		if _, err := os.Stat(sluice.Data); result.ExitCode == 0 || err == nil {
			t.Fatalf("%q gave %+v, or made the folder", args, result)
		}
	}
}
