package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

// Each folder under testdata/format* was written by a released version, which
// was killed so that a journal remains. None may ever be written again.
func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	t.Parallel()
	folders, _ := filepath.Glob("testdata/format*")
	if len(folders) == 0 {
		t.Fatal("there are no folders to open")
	}
	for _, folder := range folders {
		sluice := rig.NewSluice(t)
		if err := os.CopyFS(sluice.Data, os.DirFS(filepath.Join(folder, "data"))); err != nil {
			t.Fatal(err)
		}
		for _, command := range []string{"export --json", "search 本語", "channel list", "notices", "network list"} {
			want, err := os.ReadFile(filepath.Join(folder, strings.Fields(command)[0]+".txt"))
			if got := sluice.Run(append(strings.Fields(command), "--user", "alice")...); err != nil || got != string(want) {
				t.Errorf("%s: %s gives\n%s\nwant\n%s%v", folder, command, got, want, err)
			}
		}
		sluice.Run("network", "set", "test", "--user", "alice", "--disabled")
		device := rig.Dial(t, sluice.Serve().Addr, "tablet")
		device.Register(rig.Login{Nick: "alice", Account: "alice/test@tablet", Password: password, Caps: []string{"draft/read-marker"}})
		device.Expect(rig.Is("MARKREAD", channel, "timestamp=2027-01-01T00:00:05.000Z"))
		device.Expect(rig.Is("PRIVMSG", channel, "alice: this is only in the journal"))
	}
}
