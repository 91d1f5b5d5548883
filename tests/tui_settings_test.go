package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sluice/internal/simulator"
	"example.com/sluice/tests/rig"
)

func writeConfig(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTUIFollowsEachSetting(t *testing.T) {
	t.Parallel()
	s, server := simulatedScene(t, 0, "#aa,#zz")
	notified := filepath.Join(t.TempDir(), "notified")
	tui := s.sluice.Terminal(100, 24, "tui", "--config", writeConfig(t, fmt.Sprintf(`
		[tui]
		layout = "compact"
		name-width = 5
		time-format = "<%%Y>"
		hide-joins = true
		theme = "light"
		nick-colors = ["201"]
		alerts = ["title"]
		notify-command = ["sh", "-c", 'printf "%%s|" "$@" > %s', "sh", "{title}", "{text}"]
		colors.alert = "200"
		[tui.keys]
		F5 = "/hello everyone"
		"Alt+x" = "toggle-layout"
		[tui.aliases]
		hello = "/say hello $1 in $channel"
	`, notified)))
	tui.Shows("│ #aa", "#zz")
	server.Send(":lurker!u@h JOIN #aa")
	server.Send("@time=2026-01-02T12:00:00.000Z :bo!u@h PRIVMSG #aa :hi")
	if screen := tui.Shows("<20", "> Bo bo: hi"); strings.Contains(screen, "lurker joined") {
		t.Errorf("a silent person's join is shown:\n%s", screen)
	}
	tui.Press("M-x")
	tui.Shows("> Bo    bo │ hi")
	tui.Press("F5")
	tui.Shows("│ hello everyone in #aa")

	server.Send(":bo!u@h PRIVMSG #zz :alice: `id` $(id); true")
	tui.Await("the title and the notify command", func(string) bool {
		got, _ := os.ReadFile(notified)
		return string(got) == "bo in #zz|alice: `id` $(id); true|" && tui.Title() == "(1) bo in #zz – Sluice"
	})
	for what, sequence := range map[string]string{"the nick": "38;5;201m", "the alert": "38;5;200m", "the light theme's bar": "48;5;253m"} {
		if !strings.Contains(tui.Styled(), sequence) {
			t.Errorf("%s lacks its colour:\n%q", what, tui.Styled())
		}
	}
}

func TestTUINamesTheLineOfAMistake(t *testing.T) {
	t.Parallel()
	path := writeConfig(t, "\ufeff[tui]\r\ntheme = 'dark'\r\n\r\n[tui.keys]\r\nF5 = 'nxt-buffer'\r\n")
	rig.NewSluice(t).Terminal(200, 24, "tui", "--config", path).Shows(`config.toml:5: there is no action "nxt-buffer"`)
}

func TestTUIShowsTheBouncersQueueAndOlderMentions(t *testing.T) {
	t.Parallel()
	s, server := simulatedScene(t, 0, simulator.Channel)
	laptop := s.attach("laptop")
	laptop.Expect(rig.EndOfNames(simulator.Channel))
	for i := range 400 {
		server.Send(fmt.Sprintf(":bo!u@h PRIVMSG %s :remark n%03d%s", simulator.Channel, i, map[int]string{20: " for alice"}[i]))
	}
	laptop.Expect(rig.Is("PRIVMSG", simulator.Channel, "remark n399"))
	tui := s.sluice.Terminal(100, 24, "tui")
	tui.Shows("n399", "lag ")
	tui.Press("M-m")
	tui.Shows("Mentions", "#demo remark n020 for alice")
	tui.Press("C-Up", "Enter")
	tui.Shows("n019", "▶", "n020", "n021")

	s.sluice.Run("network", "disconnect", "test")
	tui.Shows("offline")
	tui.Enter("held")
	tui.Shows("1 queued")
}
