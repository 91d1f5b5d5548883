package tests

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

// stopCapture stops Sluice, and returns the path and the text of its capture.
func (s *scene) stopCapture() (path, text string) {
	s.tb.Helper()
	s.bouncer.Stop()
	path = filepath.Join(s.sluice.Data, "captures", "alice", "test.irclog")
	data, err := os.ReadFile(path)
	if err != nil {
		s.tb.Fatal(err)
	}
	return path, string(data)
}

func expectMasked(t *testing.T, capture string, secrets ...string) {
	t.Helper()
	for line := range strings.Lines(capture) {
		for _, secret := range secrets {
			if strings.Contains(line, secret) {
				t.Errorf("the capture shows %q in %q", secret, line)
			}
		}
	}
}

func expectMentions(t *testing.T, output string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			t.Errorf("want %q in:\n%s", phrase, output)
		}
	}
}

// A finalState is what "sluice replay --json" prints.
type finalState struct {
	Nick     string
	Channels []struct {
		Name, Topic string
		Members     []member
	}
}

type member struct{ Nick, Prefixes string }

func parseState(t *testing.T, output string) (state finalState) {
	t.Helper()
	if err := json.Unmarshal([]byte(output), &state); err != nil {
		t.Fatalf("%v in:\n%s", err, output)
	}
	return state
}

func TestCaptureReplays(t *testing.T) {
	t.Parallel()
	const topic, firstKey, secondKey = "recorded for posterity", "sesame", "swordfish"

	for _, software := range allServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			s.bob.Send("MODE %s +k %s", channel, firstKey)
			s.bob.Expect(rig.Is("MODE", channel, "+k"))
			s.serve("--join", channel+" "+firstKey, "--capture")
			laptop := s.joined()
			laptop.Send("MODE %s", channel)
			laptop.Expect(rig.Is("324"))
			s.bob.Send("MODE %s -k %s", channel, firstKey)
			s.bob.Send("MODE %s +vk alice %s", channel, secondKey)
			s.bob.Send("TOPIC %s :%s", channel, topic)
			laptop.Expect(rig.Is("TOPIC", channel, topic))
			laptop.Send("LIST")
			laptop.Expect(rig.Is("323"))

			path, capture := s.stopCapture()
			expectMasked(t, capture, firstKey, secondKey)
			expectMentions(t, s.sluice.Run("replay", path), "capture format", "Nick: alice", channel, "2 members", topic, "Skipped lines: 0")

			output := s.sluice.Run("replay", path, "--json")
			state, members := parseState(t, output), []member{{"alice", "+"}, {"bob", "@"}}
			if state.Nick != "alice" || len(state.Channels) != 1 ||
				state.Channels[0].Name != channel || state.Channels[0].Topic != topic || !slices.Equal(state.Channels[0].Members, members) {
				t.Errorf("want alice in %s, with the topic %q and the members %v, in:\n%s", channel, topic, members, output)
			}
			if piped := s.sluice.RunWithInput(capture, "replay", "-", "--json"); piped != output {
				t.Errorf("from standard input:\n%s\nfrom the file:\n%s", piped, output)
			}
		})
	}
}

func TestCaptureHoldsNoPassword(t *testing.T) {
	t.Parallel()
	const serverPassword, operPassword, newPassword = "for-the-server", "for-the-staff", "for-next-time"
	s := newScene(t, rig.Ergo)
	s.registerAccount()
	s.serveAt(s.link.URL(), serverPassword+"\n"+accountPassword+"\n", "--join", channel, "--capture",
		"--server-password-stdin", "--sasl-user", "ally", "--sasl-password-stdin")
	laptop := s.joined()

	laptop.Send("PRIVMSG NickServ :IDENTIFY ally %s", accountPassword)
	laptop.Send("NS PASSWD %s %s %[2]s", accountPassword, newPassword)
	say(laptop, s.bob, channel, "nothing to hide")
	laptop.Send("OPER alice %s", operPassword)
	s.link.Up.Await(rig.Is("OPER"))

	_, capture := s.stopCapture()
	expectMasked(t, capture, serverPassword, accountPassword, operPassword, newPassword,
		base64.StdEncoding.EncodeToString([]byte("\x00ally\x00"+accountPassword)))
	expectMentions(t, capture, "-> PASS ", "-> AUTHENTICATE PLAIN", "IDENTIFY", "PASSWD", "OPER alice", "nothing to hide")
}
