package tests

import (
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

func expectMasked(t *testing.T, place, text string, secrets ...string) {
	t.Helper()
	for line := range strings.Lines(text) {
		for _, secret := range secrets {
			if strings.Contains(line, secret) {
				t.Errorf("%s shows %q in %q", place, secret, line)
			}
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
			s.link.Down.Await(rig.Is("315")) // Ergo can send a row after a change that it does not show
			s.bob.Send("MODE %s -k %s", channel, firstKey)
			s.bob.Send("MODE %s +vk alice %s", channel, secondKey)
			s.bob.Send("TOPIC %s :%s", channel, topic)
			laptop.Expect(rig.Is("TOPIC", channel, topic))
			laptop.Send("LIST")
			laptop.Expect(rig.Is("323"))

			path, capture := s.stopCapture()
			expectMasked(t, "the capture", capture, firstKey, secondKey)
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
