package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

// Each folder under testdata/format* has a data folder and a backup that a
// released version wrote, and what that version printed of them. None may ever
// be written again.
func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	t.Parallel()
	folders, _ := filepath.Glob("testdata/format*")
	if len(folders) == 0 {
		t.Fatal("there are no folders to open")
	}
	for _, folder := range folders {
		copied, restored := rig.NewSluice(t), rig.NewSluice(t)
		if err := os.CopyFS(copied.Data, os.DirFS(filepath.Join(folder, "data"))); err != nil {
			t.Fatal(err)
		}
		expectFixture(t, copied, folder)
		backup, _ := filepath.Abs(filepath.Join(folder, "backup"))
		restored.Run("restore", backup)
		expectFixture(t, restored, folder)
	}
}

func expectFixture(t *testing.T, sluice *rig.Sluice, folder string) {
	t.Helper()
	// The second round reads what compaction has rewritten.
	for range 2 {
		for _, command := range []string{"export --json", "search 本語", "channel list", "notices", "network list"} {
			want, err := os.ReadFile(filepath.Join(folder, strings.Fields(command)[0]+".txt"))
			if got := sluice.Run(append(strings.Fields(command), "--user", "alice")...); err != nil || got != string(want) {
				t.Errorf("%s: %s gives\n%s\nwant\n%s%v", folder, command, got, want, err)
			}
		}
		sluice.Run("compact")
	}
	sluice.Run("network", "set", "test", "--user", "alice", "--disabled")
	device := rig.Dial(t, sluice.Serve().Addr, "tablet")
	device.Register(rig.Login{Nick: "alice", Account: "alice/test@tablet", Password: password, Caps: []string{"draft/read-marker"}})
	device.Expect(rig.Is("MARKREAD", channel, "timestamp=2027-01-01T00:00:05.000Z"))
	device.Expect(rig.Played(channel, "alice: this is only in the journal"))
}
