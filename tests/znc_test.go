package tests

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

const zncConfig = `Version = 1.8.2
<User Dana>
	Admin = true
	Nick = dana
	LoadModule = perform
	<Pass password>
		Method = sha256
		Hash = %x
		Salt = %s
	</Pass>
	<Network Home>
		Server = %s
		<Chan #room>
		</Chan>
		<Chan #locked>
			Key = sesame
			Detached = true
		</Chan>
	</Network>
</User>
`

func TestMovingFromZNC(t *testing.T) {
	t.Parallel()
	for name, serving := range stoppedAndServing {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sluice, serve := install(t, serving)
			server := rig.InspIRCd.Start(t)
			bob := server.Connect(t, "bob")
			bob.Join(channel)
			bob.Join("#locked")
			bob.Send("MODE #locked +k sesame")
			bob.Expect(rig.Is("MODE", "#locked", "+k"))

			const oldPassword, salt = "from znc days", "a:B/c*d.e,f;g(h)i_j-"
			path := filepath.Join(t.TempDir(), "znc.conf")
			config := fmt.Sprintf(zncConfig, sha256.Sum256([]byte(oldPassword+salt)), salt, strings.Replace(server.Addr, ":", " ", 1))
			if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
				t.Fatal(err)
			}
			expectMentions(t, sluice.Run("import", path), "Added the user dana", "dana/home, with 2 channels", "Not carried over", "perform")
			expectMentions(t, sluice.Run("import", path), "dana/home is here already")

			bouncer := serve()
			bob.Await(rig.Is("JOIN", channel).From("dana"))
			bob.Await(rig.Is("JOIN", "#locked").From("dana"))
			if admits(t, bouncer, "dana", "wrong") {
				t.Error("a wrong password was accepted")
			}
			// The first login replaces the hash, so the second tries the new one.
			for _, name := range []string{"first", "second"} {
				device := rig.Dial(t, bouncer.Addr, name)
				device.Register(rig.Login{Nick: "dana", Pass: "Dana@" + name + "/Home:" + oldPassword})
				device.Expect(rig.EndOfNames(channel))
				say(bob, device, channel, "hello, "+name)
				if seen := device.Seen(rig.Is("JOIN", "#locked")); len(seen) > 0 {
					t.Errorf("the detached channel was shown: %q", seen)
				}
			}
		})
	}
}

// zncFolder has logs of each kind of log module, old and new. Every line was said at 03:00 UTC on 1 March 2024.
func zncFolder(t *testing.T) string {
	t.Helper()
	network := func(name, more string) string {
		return "<Network " + name + ">\nServer = 127.0.0.1 1\nIRCConnectEnabled = false\n" + more + "</Network>\n"
	}
	user := func(name, more string) string { return "<User " + name + ">\nPass = secret\n" + more + "</User>\n" }
	return writeTree(t, map[string]string{
		"configs/znc.conf": user("Ada", "Admin = true\nNick = Ada Example\nTimezone = Asia/Tokyo\n"+
			network("Home", "LoadModule = nickserv\nChan = #den\nChan = #a,b\n")+network("my_work", "")) +
			user("bo", network("Home", "")) + user("BO", network("Home", "")) + user("cy", "Timezone = Mars/Olympus\n"+network("Home", "")),
		"users/Ada/networks/Home/moddata/nickserv/.registry":         "Password hunter2\n",
		"users/Ada/moddata/log/.registry":                            "",
		"users/Ada/moddata/log/Home/#den/2024-03-01.log":             "[12:00:00] <di> user module\n",
		"users/Ada/moddata/log/Gone/#den/2024-03-01.log":             "[12:00:00] <di> deleted network\n",
		"users/Ada/networks/my_work/moddata/log/#den/2024-03-01.log": "[12:00:00] <di> network module\n",
		"moddata/log/Ada_my_work_di_20240301.log":                    "[12:00:00] <di> old global module\n",
		"moddata/log/bo/Home/#den/2024-03-01.log":                    "[04:00:00] <di> global module\n",
		"moddata/log/BO/Home/#den/2024-03-01.log":                    "[04:00:00] <di> another person's\n",
		"moddata/log/left/Home/#den/2024-03-01.log":                  "[04:00:00] <di> deleted user\n",
		"users/cy/moddata/log/Home/#den/2024-03-01.log":              "[04:00:00] <di> unknown zone\n",
	})
}

func TestImportingZNCsWholeFolder(t *testing.T) {
	t.Parallel()
	sluice, folder := rig.NewSluice(t), zncFolder(t)
	sluice.Env = []string{"TZ=Europe/Paris"}
	const totals = "Imported 4 messages and events from 4 files"
	expectMentions(t, sluice.Run("import", folder, "--dry-run"), totals, "ada/my_work di: 1 line new", "bo/home #den: 1 line new")
	expectMentions(t, sluice.Try("", "status").Stderr, "no Sluice data")

	result := sluice.Try("", "import", folder)
	expectMentions(t, result.Stdout, totals, "Asia/Tokyo for ada", "this machine's zone for bo", "Passed over 4 files", "ada/home, with 1 channel", `it is now "Ada"`, "#a,b")
	expectMentions(t, result.Stderr, `no network "gone"`, "log/BO/Home", "log/left/Home", "Mars/Olympus")
	expectMentions(t, sluice.Run("network", "show", "home", "--user", "ada"), "nickserv")
	const at = "2024-03-01T03:00:00.000Z "
	for user, want := range map[string]string{
		"ada": at + "home #den <di> user module\n" + at + "my_work #den <di> network module\n" + at + "my_work di <di> old global module\n",
		"bo":  at + "home #den <di> global module\n",
		"cy":  "",
	} {
		if got := sluice.Run("export", "--user", user); got != want {
			t.Errorf("%s has\n%swant\n%s", user, got, want)
		}
	}
	expectMentions(t, sluice.Run("import", folder), "Imported 0 messages", "4 were already there")

	id, _, _ := strings.Cut(sluice.Run("imports"), " ")
	expectMentions(t, sluice.Run("imports", "undo", id, "--yes"), "Deleted 4 lines, 4 networks")
}

func TestZNCsLogsAloneAreInTheirUsersZone(t *testing.T) {
	t.Parallel()
	sluice, folder := rig.NewSluice(t), zncFolder(t)
	expectMentions(t, sluice.Run("import", filepath.Join(folder, "configs", "znc.conf")), "import the whole of "+folder)
	expectMentions(t, sluice.Run("import", "--user", "ada", filepath.Join(folder, "users/Ada/moddata/log")), "Asia/Tokyo")
	expectMentions(t, sluice.Try("", "import", "--user", "ada", filepath.Join(folder, "moddata/log")).Stderr, "one user's folder at a time")
	if got := sluice.Run("export", "--user", "ada"); got != "2024-03-01T03:00:00.000Z home #den <di> user module\n" {
		t.Errorf("ada has\n%s", got)
	}
}
