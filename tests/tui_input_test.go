package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

func TestTUIReadlineKeysAndSeveralLines(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Ergo)
	tui := s.sluice.Terminal(80, 24, "tui", s.link.URL(), "--nick", "alice")
	tui.Shows("Connected as alice")
	tui.Enter("/join " + channel)
	s.bob.Expect(rig.Is("JOIN", channel).From("alice"))
	tui.Press("M-_", "M-]", "M-^", "M-X", "M-P", "C-M-a") // these do nothing
	tui.Press("world hello", "M-t", "C-a", "M-c", "C-f", "C-k", "oops", "C-_", "big ", "C-y", "M-b", "M-u", "M-b", "M-L", "M--", "!", "M-`")
	tui.Shows("› Hello big worldU!M")
	tui.Press("M-Enter", "/quit oops", "M-BSpace", ":tada", "Tab", "Enter")
	s.bob.Expect(rig.Is("PRIVMSG", channel, "Hello big world\x1f!\x11"))
	s.bob.Expect(rig.Is("PRIVMSG", channel, "/quit 🎉"))
	if m := s.link.Up.Await(rig.Is("PRIVMSG", channel, "/quit 🎉")); m.Tags["batch"] == "" {
		t.Errorf("it is not one message: %v", m)
	}
	tui.Press("C-r", "big")
	tui.Shows("Search input: big", "› Hello big")
}

func TestTUIEditsInTheUsersEditor(t *testing.T) {
	t.Parallel()
	s, server := simulatedScene(t, 0, "#aa")
	script := filepath.Join(t.TempDir(), "my editor")
	const program = `echo "editing $(cat "$1") $(ls -ld "$(dirname "$1")")"; read -r line; printf '\357\273\277%s\r\n/quit\r\n' "$line" > "$1"`
	if err := os.WriteFile(script, []byte(program), 0o600); err != nil {
		t.Fatal(err)
	}
	phone := s.attach("phone")
	s.sluice.Env = append(s.sluice.Env, "VISUAL=sh '"+script+"'", "EDITOR=false")
	tui := s.sluice.Terminal(100, 24, "tui")
	tui.Shows("│ #aa")
	tui.Press("draft", "C-x")
	tui.Shows("editing draft drwx------")
	tui.Press("C-c")
	tui.Shows("the input is unchanged", "› draft")

	tui.Press("C-x")
	tui.Shows("editing draft", "editing draft")
	server.Send(":bo!u@h PRIVMSG #aa :meanwhile")
	phone.Expect(rig.Is("PRIVMSG", "#aa", "meanwhile"))
	tui.Enter("from the editor")
	tui.Shows("bo │ meanwhile", "Send 2 lines", "› from the editor", "/quit")
	tui.Press("Enter")
	phone.Expect(rig.Is("PRIVMSG", "#aa", "from the editor"))
	phone.Expect(rig.Is("PRIVMSG", "#aa", "/quit"))
	if left, err := os.ReadDir(tui.TempDir); err != nil || len(left) > 0 {
		t.Errorf("left %v in TMPDIR: %v", left, err)
	}
}

// The preset's server is replaced with one on loopback.
func TestTUIAddsAWellKnownNetworkWithItsLogin(t *testing.T) {
	t.Parallel()
	for _, bouncer := range []string{"sluice", "soju"} {
		t.Run(bouncer, func(t *testing.T) {
			t.Parallel()
			server := rig.Ergo.Start(t)
			owner := server.Connect(t, "alice")
			owner.Send("NICKSERV REGISTER swordfish")
			owner.Send("QUIT")
			owner.AwaitHangup()
			link := rig.NewProxy(t, server.Addr)
			var tui *rig.Terminal
			if bouncer == "soju" {
				tui = rig.NewSluice(t).Terminal(80, 24, "tui", "irc://"+rig.StartSoju(t, "alice", password), "--user", "alice")
				tui.Shows("Enter the password")
				tui.Enter(password)
			} else {
				tui = rig.NewSluice(t).Terminal(80, 24, "tui")
			}
			tui.Shows("Add a network", "Libera.Chat", "SASL", "Undernet", "no TLS")
			tui.Enter("OFTC")
			tui.Shows("Add OFTC", "Name", "oftc", "ircs://irc.oftc.net", "for NickServ")
			tui.Press("C-u", "debian", "Enter", "C-u", link.URL(), "Enter")
			tui.Shows("debian", link.URL())
			for _, value := range []string{"alice", "", "swordfish", ""} {
				tui.Enter(value)
			}
			link.Down.Await(rig.Is("ACCOUNT", "alice"))
			if sasl := link.Up.Seen(rig.Is("AUTHENTICATE")); len(sasl) > 0 {
				t.Errorf("it used SASL: %v", sasl)
			}
			tui.Clears("Add OFTC")
			tui.Shows("debian")
		})
	}
}

func TestTUIEndsWithWhatToDoAboutTLS(t *testing.T) {
	t.Parallel()
	m, _, fingerprint := getCertificate(t, liberaScene(t, rig.InspIRCd))
	fingerprint = strings.ToLower(strings.ReplaceAll(fingerprint, ":", ""))
	plain, _ := simulatedScene(t, 0, "#aa")
	secure := "ircs://" + m.bouncer.AddrOf("ircs")
	for want, args := range map[string][]string{
		"is self-signed. If you know this SHA-256 fingerprint to be right, add --tls-pin " + fingerprint: {secure},
		"give --tls-pin " + fingerprint: {secure, "--tls-pin", strings.Repeat("0", 64)},
		"does not speak TLS":            {"ircs://" + plain.bouncer.Addr},
	} {
		m.sluice.Terminal(250, 24, append([]string{"tui"}, args...)...).Shows("sluice: ", want)
	}
	m.sluice.Terminal(120, 24, "tui", "irc://"+m.bouncer.AddrOf("ircs")).Shows("Offline: ", "use ircs://")
}

func TestReadingDefaultsToTheFirstAdministrator(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	_, addr := simulate(t, 0)
	for _, user := range [][]string{{"mia"}, {"zed", "--admin"}, {"amy", "--admin"}} {
		sluice.RunWithInput(password+"\n", append([]string{"user", "add", "--password-stdin"}, user...)...)
	}
	sluice.Run("user", "role", "mia", "user")
	for _, user := range []string{"amy", "mia", "zed"} {
		sluice.Run("network", "add", "net", "irc://"+addr, "--user", user, "--join", "#of-"+user)
	}
	expectMentions(t, sluice.Run("channel", "list"), "#of-zed")
	expectMentions(t, sluice.Run("network", "show", "net"), "zed")
	for _, command := range []string{"export", "notices", "queue"} {
		sluice.Run(command)
	}
	for _, command := range []string{"network remove net", "network set net --nick x", "channel part #of-zed", "queue clear"} {
		expectMentions(t, sluice.Try("", strings.Fields(command)...).Stderr, "choose one with --user")
	}
	tui := sluice.Terminal(80, 24, "tui")
	tui.Shows("│ #of-zed")
	tui.Enter("needle")
	tui.Shows("zed │ needle")
	rig.AwaitText(t, "needle", func() string { return sluice.Try("", "search", "needle").Stdout })
}
