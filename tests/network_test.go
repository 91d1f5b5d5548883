package tests

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

func TestNetworkSettingsAreShownWithoutSecrets(t *testing.T) {
	t.Parallel()
	for name, serving := range stoppedAndServing {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sluice, _ := install(t, serving)
			sluice.RunWithInput("door-secret\nlogin-secret\n", "network", "add", "old", "ircs://a.invalid", "ircs://b.invalid", "--disabled",
				"--identify", "Q", "--identify-password-stdin", "--server-password-stdin",
				"--on-connect", `MSG #a one, "two"`, "--on-connect", "wait 2", "--on-connect", "/msg Gate open gate-secret")
			fingerprints := regexp.MustCompile(`[0-9a-f]{128}`)
			made := fingerprints.FindString(sluice.Run("network", "cert", "old"))
			sluice.Run("network", "rename", "old", "new")
			if again, replaced := sluice.Run("network", "cert", "new"), sluice.Run("network", "cert", "new", "--replace"); made == "" ||
				!strings.Contains(again, made) || strings.Contains(replaced, made) {
				t.Errorf("after %s came:\n%s%s", made, again, replaced)
			}

			table, text := sluice.Run("network", "show", "new"), sluice.Run("network", "show", "new", "--json")
			if shown := table + text; strings.Contains(shown, "secret") || strings.Contains(shown, "PRIVATE KEY") {
				t.Errorf("a secret shows in:\n%s", shown)
			}
			var got map[string]any
			if err := json.Unmarshal([]byte(text), &got); err != nil {
				t.Fatal(err)
			}
			for key, want := range map[string]any{
				"url": []any{"ircs://a.invalid", "ircs://b.invalid"}, "identify": "q", "identify_password": true, "tls_cert": true, "sasl_password": false,
				"on_connect": []any{`PRIVMSG #a one, "two"`, "WAIT 2s", "PRIVMSG Gate ***"},
			} {
				if !reflect.DeepEqual(got[key], want) {
					t.Errorf("%s is %#v, want %#v", key, got[key], want)
				}
			}

			sluice.Run("network", "set", "new", "--on-connect", "", "--url", "irc://a.invalid", "--plain-passwords")
			if table := sluice.Run("network", "show", "new"); strings.Contains(table, "Gate") || strings.Contains(table, "b.invalid") {
				t.Errorf("a list was not replaced:\n%s", table)
			}
			expectMentions(t, sluice.Try("", "network", "cert", "new").Stderr, "needs TLS", "--url")
		})
	}
}

func TestSecondServerTakesOverAndTheBotControlsIt(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	// Nobody vouches for the first one's certificate.
	s.serveAt("ircs://"+s.server.TLSAddr, "", s.link.URL(), "--join", channel)
	s.expectChat()
	bot := openBot(t, s.bouncer, "alice/test@phone")
	bot.expect("status", s.link.URL(), "connected")

	bot.expect("network disconnect test", "until 'network reconnect test'")
	s.bob.Expect(rig.Is("QUIT").From("alice"))
	bot.expect("status", "disabled")
	bot.expect("network reconnect test", "Connecting to test")
	s.bob.Expect(rig.Is("JOIN", channel).From("alice"))
}

func TestGeneratedCertificateLogsIn(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Ergo)
	pins := rig.NewIdentity(t).Fingerprint + "," + s.server.Fingerprint
	s.sluice.Run("network", "add", "test", "ircs://"+s.server.TLSAddr, "--tls-pin", pins, "--join", channel)
	_, printed, _ := strings.Cut(s.sluice.Run("network", "cert", "test"), "SHA-256: ")
	owner := s.registerAccount()
	owner.Send("NICKSERV CERT ADD %.64s", printed)
	owner.Send("QUIT")
	owner.AwaitHangup()

	s.sluice.Run("network", "set", "test", "--sasl-mechanism", "external")
	s.sluice.Serve()
	s.expectAccount()
}
