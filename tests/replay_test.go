package tests

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/sluice/tests/rig"
)

func writeLog(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReplayServesAClient(t *testing.T) {
	t.Parallel()
	// At the recorded speed, the last line would take a day.
	path := writeLog(t, `2026-01-02T03:04:05Z -> NICK alice
2026-01-02T03:04:05Z -> USER alice 0 * :Alice
2026-01-02T03:04:05Z <- :irc.test 001 alice :Welcome
2026-01-02T03:04:05Z <- :irc.test 422 alice :No MOTD
2026-01-02T03:04:06Z -> JOIN #room
2026-01-02T03:04:06Z <- :alice!a@h JOIN #room
2026-01-02T03:04:06Z <- :irc.test 353 alice = #room :alice @bob
2026-01-02T03:04:06Z <- :irc.test 366 alice #room :End
2026-01-03T03:04:05Z <- @time=2026-01-03T03:04:05.000Z :bob!b@h PRIVMSG #room :ol`+"\xe9\n")
	server := rig.NewSluice(t).ServeLog(path, "--speed", "0")

	for name, caps := range map[string][]string{"plain": nil, "timed": {"server-time"}} {
		client := rig.Dial(t, server.Addr, name)
		client.Register(rig.Login{Nick: name, Caps: caps})
		client.Expect(rig.Is("JOIN", channel).From("alice"))
		client.Expect(rig.EndOfNames(channel))
		line := client.Expect(rig.Is("PRIVMSG", channel, "ol\xe9").From("bob"))
		if _, timed := line.Tags["time"]; timed != (caps != nil) {
			t.Errorf("a client with the capabilities %q got %q", caps, line)
		}
		client.Send("PING :still there?")
		client.Expect(rig.Is("PONG", rig.Any, "still there?"))
		if seen := client.Seen(rig.Is("USER")); len(seen) > 0 {
			t.Errorf("was played the recorded client's %q", seen)
		}
	}
}

func TestReplayNamesWhatItCannotPlay(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ text, what, remedy string }{
		"ZNC":     {"[03:04:05] <bob> hi\n[03:04:06] *** Joins: cy (c@h)\n", "chat log in ZNC", "znc -D"},
		"WeeChat": {"2026-01-02 03:04:05\t-->\tcy (c@h) has joined #room\n2026-01-02 03:04:06\tcy\thi\n", "chat log in WeeChat", "/server raw"},
		"irssi":   {"--- Log opened Fri Jan 02 03:04:05 2026\n03:04 < bob> hi\n", "chat log in irssi", "/rawlog"},
		"prose":   {"Dear Bob,\nthe log is attached.\n", "no IRC traffic", "capture"},
		"empty":   {"", "no IRC traffic", "capture"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectRefusal(t, rig.NewSluice(t).Try("", "replay", writeLog(t, c.text)), c.what, c.remedy)
		})
	}
}

func TestReplayAsksWhichConnection(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	path := writeLog(t, `[2026-01-02 03:04:05.000000] (al/north) IRC -> ZNC [:north.test 001 al :Welcome]
[2026-01-02 03:04:06.000000] (al/south) IRC -> ZNC [:south.test 001 ally :Welcome]
[2026-01-02 03:04:07.000000] (al/north) IRC -> ZNC [:al!a@h JOIN #cold]
[2026-01-02 03:04:08.000000] (al/south) IRC -> ZNC [:ally!a@h JOIN #warm]
`)
	expectRefusal(t, sluice.Try("", "replay", path), "--connection", "al/north", "al/south")
	expectRefusal(t, sluice.Try("", "replay", path, "--connection", "al/east"), "al/north", "al/south")

	output := sluice.Run("replay", path, "--connection", "al/south", "--json")
	if state := parseState(t, output); state.Nick != "ally" || len(state.Channels) != 1 || state.Channels[0].Name != "#warm" {
		t.Errorf("want ally in #warm alone in:\n%s", output)
	}
}
