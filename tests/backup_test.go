package tests

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

func TestBackupAndRestore(t *testing.T) {
	t.Parallel()
	for state, serving := range stoppedAndServing {
		t.Run(state, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, rig.InspIRCd)
			laptop := s.start()
			importSample(t, s.sluice, zncLog)
			lobby := s.sluice.Run("export", "--json", "--buffer", "#lobby")
			say(s.bob, laptop, channel, "before the backup")
			if !serving {
				s.bouncer.Stop()
			}
			backup := filepath.Join(t.TempDir(), "sluice.backup")
			s.sluice.Run("backup", backup)
			if serving {
				say(s.bob, laptop, channel, "after the backup")
				s.bouncer.Stop()
			}
			s.bob.Expect(rig.Is("QUIT").From("alice"))
			if result := s.sluice.Try("", "restore", backup); result.ExitCode == 0 {
				t.Error("restored over a folder that holds data")
			}

			s.sluice = rig.NewSluice(t)
			s.sluice.Run("restore", backup)
			if got := s.sluice.Run("export", "--json", "--buffer", "#lobby"); got != lobby {
				t.Errorf("restored\n%s\nwant\n%s", got, lobby)
			}
			s.bouncer = s.sluice.Serve()
			laptop = s.joined(chathistoryCaps...)
			say(s.bob, laptop, channel, "after the restore")
			got := textsOf(page(laptop, "CHATHISTORY LATEST %s * 100", channel))
			if want := []string{"before the backup", "after the restore"}; !slices.Equal(got, want) {
				t.Errorf("history is %q, want %q", got, want)
			}
		})
	}
}

func TestCompactKeepsHistory(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	laptop := s.start()
	importSample(t, s.sluice, zncLog)
	say(s.bob, laptop, channel, "before compacting")

	compact := func() {
		t.Helper()
		before := s.sluice.Run("export", "--json")
		if out := s.sluice.Run("compact"); !strings.HasPrefix(out, "Compacted") {
			t.Errorf("compact printed %q", out)
		}
		if after := s.sluice.Run("export", "--json"); after != before {
			t.Errorf("history was\n%s\nand is now\n%s", before, after)
		}
	}
	compact()
	say(s.bob, laptop, channel, "after compacting")
	s.bouncer.Stop()
	compact()
	if hits := parseEntries(t, s.sluice.Run("search", "compacting", "--json")); len(hits) != 2 {
		t.Errorf("found %+v, want both messages", hits)
	}
}
