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
