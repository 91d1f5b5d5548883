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

// fixtureCommands gives the command that printed each file. A folder has those that its version had.
var fixtureCommands = map[string]string{
	"export.txt": "export --json", "search.txt": "search 本語", "channel.txt": "channel list", "notices.txt": "notices", "network.txt": "network list",
	"ignore.txt": "ignore list", "highlight.txt": "highlight list", "device.txt": "device list", "webhook.txt": "webhook list", "upload.txt": "upload list --json",
}

func expectFixture(t *testing.T, sluice *rig.Sluice, folder string) {
	t.Helper()
	printed, _ := filepath.Glob(filepath.Join(folder, "*.txt"))
	if len(printed) == 0 {
		t.Fatalf("%s has no output to compare", folder)
	}
	// The second round reads what compaction has rewritten.
	for range 2 {
		for _, file := range printed {
			command, want := fixtureCommands[filepath.Base(file)], readText(t, file)
			if got := sluice.Run(append(strings.Fields(command), "--user", "alice")...); got != want {
				t.Errorf("%s: %s gives\n%s\nwant\n%s", folder, command, got, want)
			}
		}
		sluice.Run("check")
		sluice.Run("compact")
	}
	sluice.Run("network", "set", "test", "--user", "alice", "--disabled")
	device := rig.Dial(t, sluice.Serve().Addr, "tablet")
	device.Register(rig.Login{Nick: "alice", Account: "alice/test@tablet", Password: password, Caps: []string{"draft/read-marker"}})
	device.Expect(rig.Is("MARKREAD", channel, "timestamp=2027-01-01T00:00:05.000Z"))
	device.Expect(rig.Played(channel, "alice: this is only in the journal"))
}
