package tests

import (
	"crypto/rand"
	"strings"
	"testing"

	"gopkg.in/irc.v4"

	"example.com/sluice/tests/rig"
)

// A botUser is a device that talks to BouncerServ.
type botUser struct {
	*rig.Client
	t *testing.T
}

func openBot(t *testing.T, bouncer *rig.Bouncer, account string) botUser {
	t.Helper()
	device := rig.Dial(t, bouncer.Addr, account)
	device.Register(rig.Login{Nick: "me", Account: account, Password: password, Caps: []string{"batch", "labeled-response"}})
	return botUser{device, t}
}

// ask returns the whole answer to a command.
func (b botUser) ask(command string) string {
	b.t.Helper()
	label := rand.Text()
	b.Send("@label=%s PRIVMSG BouncerServ :%s", label, command)
	first := b.Expect(rig.Where("the answer to "+command, func(m *irc.Message) bool { return m.Tags["label"] == label }))
	if first.Command != "BATCH" {
		return first.Trailing()
	}
	id := first.Param(0)[1:]
	b.Expect(rig.Is("BATCH", "-"+id))
	var lines []string
	for _, line := range b.Seen(rig.Where("its lines", func(m *irc.Message) bool { return m.Tags["batch"] == id })) {
		lines = append(lines, line.Trailing())
	}
	return strings.Join(lines, "\n")
}

func (b botUser) expect(command string, phrases ...string) {
	b.t.Helper()
	expectMentions(b.t, b.ask(command), phrases...)
}

// await repeats a command until its answer holds text.
func (b botUser) await(command, text string) string {
	b.t.Helper()
	return rig.AwaitText(b.t, text, func() string { return b.ask(command) })
}

func noticeOf(text string) rig.Match {
	return rig.Where("a notice of "+text, func(m *irc.Message) bool { return strings.Contains(m.Trailing(), text) }).From("BouncerServ")
}

func TestBotHelp(t *testing.T) {
	t.Parallel()
	_, serve := install(t, true)
	bot := openBot(t, serve(), "alice")
	bot.expect("help", "user:", "network:", "channel:", "notices:", "queue:", "profile:", "status:")
	bot.expect("help network add", "--nick", "--join", "Example: network add libera")
	for _, command := range []string{"serve", "backup", "restore", "import", "replay", "frobnicate"} {
		bot.expect(command, "Error:", "unknown command")
	}
}

func TestBotSplitsLongJSONOverMessages(t *testing.T) {
	t.Parallel()
	sluice, serve := install(t, true)
	sluice.Run("network", "add", "home", "ircs://127.0.0.1:1", "--disabled", "--on-connect", "JOIN "+strings.Repeat("#a,", 128)+"#b")
	answer := openBot(t, serve(), "alice").ask("network show home --json")
	if want := sluice.Run("network", "show", "home", "--json"); !strings.Contains(answer, "\n") || strings.ReplaceAll(answer, "\n", "")+"\n" != want {
		t.Errorf("got:\n%s\nwant, in several messages:\n%s", answer, want)
	}
}

func TestBotManagesNetworksAndChannels(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	s.sluice.Run("user", "role", "alice", "admin")
	bot := openBot(t, s.sluice.Serve(), "alice")

	bot.expect("network add test "+s.link.URL()+" --nick alice", "Added the network test")
	bot.await("status", " connected")
	bot.expect("network list", s.link.URL())
	bot.expect("channel join "+channel, "Joining")
	s.bob.Expect(rig.Is("JOIN", channel).From("alice"))
	bot.await("channel list", "2        joined")

	bot.expect("channel detach "+channel, "Detached")
	bot.expect("channel list", "joined, detached")
	bot.expect("channel part "+channel, "Left")
	s.bob.Expect(rig.Is("PART", channel).From("alice"))

	bot.expect("network remove test", "Removed")
	s.link.AwaitHangup()
	bot.expect("status", "no networks")
}

func TestBotListsAndDismissesNotices(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	s.bob.Send("MODE %s +b alice!*@*", channel)
	s.bob.Expect(rig.Is("MODE", channel, "+b"))
	s.serve("--join", channel)
	bot := openBot(t, s.bouncer, "alice/test@laptop")
	bot.Await(noticeOf("Cannot join " + channel))

	_, row, _ := strings.Cut(bot.await("notices", "Cannot join "+channel), "\n")
	bot.expect("notices dismiss "+strings.Fields(row)[0], "Dismissed 1 notice")

	s.link.Down.Expect(rig.Is("474"))
	s.bouncer.Stop()
	bot = openBot(t, s.sluice.Serve(), "alice/test@laptop")
	s.link.Down.Expect(rig.Is("474"))
	s.bob.Send("PRIVMSG alice :after the refusal")
	bot.Await(rig.Is("PRIVMSG", "alice", "after the refusal"))
	if list := bot.ask("notices"); strings.Contains(list, "Cannot join") || len(bot.Seen(noticeOf("Cannot join"))) > 0 {
		t.Errorf("the dismissed notice came back; the list is:\n%s", list)
	}
}

func TestBotShowsAndClearsTheOutbox(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	s.start()
	bot := openBot(t, s.bouncer, "alice/test@phone")
	s.link.Outage(func() {
		bot.await("status", "connecting")
		bot.Send("PRIVMSG bob :on second thoughts")
		bot.expect("queue", "1 command", "on second thoughts")
		bot.expect("queue clear", "Dropped 1")
		bot.Send("PRIVMSG bob :worth the wait")
		bot.expect("queue", "1 command", "worth the wait")
	})
	s.bob.Expect(rig.Is("PRIVMSG", "bob", "worth the wait"))
	if seen := s.bob.Seen(rig.Is("PRIVMSG", "bob", "on second thoughts")); len(seen) > 0 {
		t.Errorf("a cleared message was sent: %q", seen)
	}
}

func TestBotSetsTheProfile(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Ergo)
	s.start()
	subscribe(s.bob)
	bot := openBot(t, s.bouncer, "alice/test@phone")
	bot.expect("profile", "empty")
	bot.expect(`profile --display-name "Alice L" --avatar `+avatar, "Alice L", avatar)
	s.bob.Await(inEitherDialect("alice", "display-name", "Alice L"))
	s.bob.Await(inEitherDialect("alice", "avatar", avatar))
	expectMentions(t, s.sluice.Run("profile"), "Alice L", avatar)
}

func TestBotKeepsUsersApart(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	laptop := s.start()
	addUser(s.sluice, "carol")
	carol := openBot(t, s.bouncer, "carol")

	for _, command := range []string{
		"status", "status --json", "network list", "network set test --nick taken", "network remove test",
		"network show test", "network cert test", "network rename test mine", "network disconnect test", "network reconnect test", "network add more " + s.link.URL(),
		"channel list", "channel join #other", "channel part " + channel, "channel detach " + channel,
		"notices", "notices dismiss all", "queue", "queue clear", "profile", "profile --display-name Taken",
	} {
		carol.expect(command+" --user alice", "only an administrator")
	}
	fingerprint := rig.NewIdentity(t).Fingerprint
	for _, command := range []string{
		"user add dave --password secret-enough", "user passwd alice --password secret-enough", "user remove alice", "user role carol admin",
		"user cert add " + fingerprint + " alice", "user cert remove " + fingerprint + " alice",
		"network add mine " + s.link.URL() + " --capture", "network add mine " + s.link.URL() + " --bind 127.0.0.1",
	} {
		carol.expect(command, "only an administrator")
	}
	for _, command := range []string{"status", "network list", "user list", "channel list", "channel list --network test"} {
		if answer := carol.ask(command); strings.Contains(answer, "alice") || strings.Contains(answer, channel) {
			t.Errorf("%s shows carol another user's things:\n%s", command, answer)
		}
	}
	say(laptop, s.bob, channel, "still here")

	s.sluice.Run("user", "role", "carol", "admin")
	carol.expect("channel list --user alice", channel)
}

func TestOnlyAdminsReachLoopback(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	s.bouncer = s.sluice.Serve()
	alice := openBot(t, s.bouncer, "alice")
	const refusal = "this machine's or a private one"
	for name, url := range map[string]string{"number": s.link.URL(), "name": strings.Replace(s.link.URL(), "127.0.0.1", "localhost", 1)} {
		alice.expect("network add "+name+" "+url+" --join '"+channel+"'", "Added")
		alice.await("notices --network "+name, refusal)
	}
	if sent := s.link.Up.Seen(rig.Is("CAP")); len(sent) > 0 || s.link.Hangups() > 0 {
		t.Fatalf("the server was reached, and sent %q", sent)
	}

	s.sluice.RunWithInput(password+"\n", "user", "add", "root", "--admin", "--password-stdin")
	openBot(t, s.bouncer, "root").expect("network add test "+s.link.URL()+" --capture --join '"+channel+"'", "Added")
	s.bob.Expect(rig.Is("JOIN", channel).From("root"))
}
