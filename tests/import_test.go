package tests

import (
	"fmt"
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
