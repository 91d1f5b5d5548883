package tests

import (
	"fmt"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

func TestImportGivesNobodyAnothersName(t *testing.T) {
	t.Parallel()
	// The fixture's first user has nothing, and its second, Dana, is an administrator with networks.
	for name, want := range map[string]string{"dana_": "Added the user dana_.", "_dana": "The user _dana, with their networks and history"} {
		sluice := rig.NewSluice(t)
		wantIn(t, sluice.Run("import", sojuFixture(t, "UPDATE User SET username = '"+name+"' WHERE id = 1")), want, "Added the network dana/home")
	}
}

func TestImportGivesAnExistingUserNothingOfAnothers(t *testing.T) {
	t.Parallel()
	sluice, znc := rig.NewSluice(t), t.TempDir()
	addUser(sluice, "dana-work")
	sluice.Run("network", "add", "home", "irc://127.0.0.1:1", "--user", "dana-work")
	var conf strings.Builder
	conf.WriteString("Version = 1.8.2\n")
	for _, user := range []string{"dana@work", "eli@work"} {
		fmt.Fprintf(&conf, "<User %s>\n Pass = plain#a-long-password\n Nick = n\n <Network home>\n  Server = 127.0.0.1 1\n </Network>\n</User>\n", user)
		writeFileIn(t, znc, "users/"+user+"/moddata/log/home/bo/2026-01-05.log", "[10:00:00] <bo> for "+user+"\n")
	}
	writeFileIn(t, znc, "configs/znc.conf", conf.String())

	const refusal = "would become dana-work, who is here already"
	wantIn(t, sluice.Run("import", znc), refusal, "that user now logs in as eli-work", "Imported 1 messages")
	wantIn(t, sluice.Run("import", znc), refusal, "The user eli-work is here already", "1 were already there")
	wantIn(t, sluice.Run("import", sojuFixture(t, "UPDATE User SET username = 'dana@work' WHERE username = 'Dana'")), refusal)
	if history := sluice.Run("export", "--user", "dana-work"); history != "" {
		t.Errorf("dana-work has got\n%s", history)
	}
}
