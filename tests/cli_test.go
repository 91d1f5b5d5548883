package tests

import (
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

func addUser(sluice *rig.Sluice, name string) {
	sluice.RunWithInput(password+"\n", "user", "add", name, "--password-stdin")
}

// A command reaches the store either directly or through the running bouncer.
var stoppedAndServing = map[string]bool{"stopped": false, "serving": true}

// install returns a Sluice with the user alice, and a function that returns
// its bouncer, starting it if need be.
func install(t *testing.T, serving bool) (*rig.Sluice, func() *rig.Bouncer) {
	t.Helper()
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	var bouncer *rig.Bouncer
	serve := func() *rig.Bouncer {
		if bouncer == nil {
			bouncer = sluice.Serve()
		}
		return bouncer
	}
	if serving {
		serve()
	}
	return sluice, serve
}

func TestUserCommands(t *testing.T) {
	t.Parallel()
	for name, serving := range stoppedAndServing {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sluice, serve := install(t, serving)
			sluice.RunWithInput("old secret\n", "user", "add", "bob", "--admin", "--password-stdin")
			sluice.RunWithInput("new secret\n", "user", "passwd", "bob", "--password-stdin")
			addUser(sluice, "carol")
			sluice.Run("user", "remove", "carol")

			if out := sluice.Run("user", "list"); !lists(out, "alice") || !lists(out, "bob") || lists(out, "carol") {
				t.Errorf("want alice and bob but not carol in:\n%s", out)
			}
			if !admits(t, serve(), "bob", "new secret") {
				t.Error("the new password was refused")
			}
			if admits(t, serve(), "bob", "old secret") {
				t.Error("the old password was accepted")
			}
			if admits(t, serve(), "carol", password) {
				t.Error("a removed user was accepted")
			}
		})
	}
}

func TestNetworkCommands(t *testing.T) {
	t.Parallel()
	for name, serving := range stoppedAndServing {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sluice, serve := install(t, serving)
			server := rig.InspIRCd.Start(t)
			url := "irc://" + server.Addr
			bob := server.Connect(t, "bob")
			bob.Join(channel)

			sluice.Run("network", "add", "dropped", url, "--nick", "ghost")
			sluice.Run("network", "remove", "dropped")
			sluice.Run("network", "add", "kept", url, "--user", "alice", "--join", channel, "--throttle", "5/2s")
			sluice.Run("network", "set", "kept", "--nick", "alicia")
			if out := sluice.Run("network", "list"); !lists(out, "kept") || !lists(out, url) || lists(out, "dropped") {
				t.Errorf("want kept and its URL but not dropped in:\n%s", out)
			}

			serve()
			bob.Expect(rig.Is("JOIN", channel).From("alicia").Or(rig.Is("NICK", "alicia")))
			sluice.Run("network", "remove", "kept")
			bob.Expect(rig.Is("QUIT").From("alicia"))
		})
	}
}

func TestFailuresNameTheirCauseInOneLine(t *testing.T) {
	t.Parallel()
	for name, serving := range stoppedAndServing {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sluice, _ := install(t, serving)
			url := "irc://" + rig.InspIRCd.Start(t).Addr
			sluice.Run("network", "add", "taken", url)

			for command, cause := range map[string]string{
				"user add alice --password-stdin":                "alice",
				"user passwd mallory --password-stdin":           "mallory",
				"user remove mallory":                            "mallory",
				"network add taken " + url:                       "taken",
				"network add new " + url + " --user mallory":     "mallory",
				"network add new " + url + " --throttle briskly": "briskly",
				"network add new " + url + " --tls-ca lost.pem":  "lost.pem",
				"network add new gopher://127.0.0.1":             "URL",
				"network set missing --nick alice":               "missing",
				"network remove missing":                         "missing",
				"network list --colour":                          "--colour",
			} {
				t.Log("sluice", command)
				expectRefusal(t, sluice.Try(password+"\n", strings.Fields(command)...), cause)
			}
		})
	}
}
