package tests

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"gopkg.in/irc.v4"

	"example.com/sluice/tests/rig"
)

// Every secret in this test holds the mark.
const mark = "hush"

func TestNoSecretShowsAnywhere(t *testing.T) {
	t.Parallel()
	for _, software := range []rig.Software{rig.InspIRCd, rig.Ergo} {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			laptop, bot := useEverySecret(t, s)

			laptop.Send("CHATHISTORY LATEST NickServ * 50")
			laptop.Send("CHATHISTORY LATEST %s * 50", channel)
			laptop.Expect(rig.Is("TOPIC", channel, "nothing to hide"))
			var pages strings.Builder
			for _, line := range laptop.Seen(rig.Where("history", func(m *irc.Message) bool { return m.Tags["batch"] != "" })) {
				fmt.Fprintln(&pages, line)
			}
			shown := map[string]string{"history": pages.String(), "the bot's lists": bot.ask("network list") + bot.ask("channel list --network test")}
			for _, command := range []string{
				"export --network test", "export --json", "search e", "status --json", "user list", "network list",
				"channel list --network test", "notices", "queue --network test",
			} {
				if !strings.HasPrefix(command, "user") {
					command += " --user alice"
				}
				shown[command] = s.sluice.Run(strings.Fields(command)...)
			}
			path, capture := s.stopCapture()
			shown["the capture"], shown["its replay"] = capture, s.sluice.Run("replay", path, "--events", "--sent")
			shown["the log"] = strings.Join(append(s.bouncer.Log(), s.bouncer.Output()...), "\n")

			expectMentions(t, capture, "-> PASS ", "IDENTIFY", "PASSWD", "OPER alice", "nothing to hide")
			expectMentions(t, shown["history"], "MODE", "nothing to hide")
			expectMentions(t, shown["export --json --user alice"], "MODE", "nothing to hide")
			expectMentions(t, shown["the log"], "device logged in", "login")
			for place, text := range shown {
				expectMasked(t, place, text, mark, password, encoded("\x00ally\x00"+mark+"-sasl"), encoded("\x00alice/test@laptop\x00"+password))
			}
		})
	}
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// useEverySecret gives Sluice each kind of secret by each way in, rightly or wrongly.
func useEverySecret(t *testing.T, s *scene) (laptop *rig.Client, bot botUser) {
	t.Helper()
	s.bob.Send("MODE %s +k %s-key", channel, mark)
	s.bob.Expect(rig.Is("MODE", channel, "+k"))
	proxy := rig.NewSOCKS(t, "tunnel", mark+"-proxy")
	s.sluice.Run("user", "role", "alice", "admin")
	s.sluice.RunWithInput(mark+"-server\n"+mark+"-sasl\n"+mark+"-proxy\n",
		"network", "add", "test", strings.Replace(s.link.URL(), "127.0.0.1", rig.HiddenHost, 1), "--nick", "alice", "--capture",
		"--join", channel+" "+mark+"-key", "--plain-passwords", "--server-password-stdin",
		"--sasl-user", "ally", "--sasl-password-stdin", "--sasl-optional", "--proxy", "socks5://tunnel@"+proxy.Addr, "--proxy-password-stdin")
	s.bouncer = s.sluice.ServeWith("--log-level", "debug")
	laptop = s.joined("batch", "draft/chathistory", "draft/event-playback")

	for _, pass := range []string{"alice:" + mark + "-wrong", mark + "-with-no-user"} {
		stranger := rig.Dial(t, s.bouncer.Addr, "stranger")
		stranger.Introduce(rig.Login{Nick: "alice", Pass: pass})
		stranger.AwaitHangup()
	}
	bot = openBot(t, s.bouncer, "alice/test@bot")
	bot.expect("user add bo --password "+mark+"-user", "Added")
	bot.expect("network add other ircs://irc.invalid --disabled --sasl-user x --sasl-password "+mark+"-bot", "Added")
	bot.expect("network set other --sasl-pasword="+mark+"-misspelt", "unknown flag")

	laptop.Send("PRIVMSG NickServ :IDENTIFY ally %s-identify", mark)
	laptop.Send("NS PASSWD %s-old %[1]s-new %[1]s-new", mark)
	laptop.Send("OPER alice %s-oper", mark)
	s.link.Up.Await(rig.Is("OPER"))
	s.bob.Send("MODE %s -k+k %s-key %[2]s-next", channel, mark)
	s.bob.Send("TOPIC %s :nothing to hide", channel)
	laptop.Expect(rig.Is("TOPIC", channel))
	return laptop, bot
}
