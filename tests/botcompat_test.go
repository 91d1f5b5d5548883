package tests

import (
	"strings"
	"testing"

	"gopkg.in/irc.v4"

	"example.com/sluice/tests/rig"
)

func TestZNCAndSojuCommandsWorkOrNameOurs(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	s.sluice.Run("user", "role", "alice", "admin")
	s.start()
	bot := openBot(t, s.bouncer, "alice/test")
	for _, step := range [][2]string{
		{"Help", "help COMMAND"}, {"ListChans", channel}, {"ListNetworks", "test"}, {"ListServers", s.link.URL()}, {"ListClients", "127.0.0.1"},
		{"Detach " + channel, "Detached"}, {"attach " + channel, "Joining"}, {"DelNetwork test", "'network remove NAME'"}, {"LoadMod log", "no modules"},
		{"n s", "test"}, {"net del test", "'network remove NAME'"}, {"channel status", channel}, {"server status", "alice"}, {"sasl status", "nick"},
		{"network create -addr 127.0.0.1:1 -name other -nick al -enabled false -auto-away false -pass x -connect-command 'MODE al +g'", "Added the network other"},
		{"network update other -realname 'Al B' -username u -certfp ''", "other"}, {"sasl set-plain -network other al x", "other"}, {"network show other", "Al B"},
		{"network create -addr unix:///x", "'network add NAME"}, {"user create -username dana -password x -admin", "dana"}, {"user update dana -admin false -password y", "password"},
		{"user update dana -enabled false", "dana"}, {"user status", "disabled"}, {"server notice hello", "user"},
		{"channel update " + channel + " -detach-after soon", "not a time"}, {"channel set " + channel + " --detach-after -1s", "at most 366d"},
		{"channel set " + channel + " --reattach-on always", "choose message"}, {"channel set #absent --detach-on none", "not in #absent"}, {"channel set " + channel, "nothing to change"},
		{"channel update " + channel + " -detach-after 1s -reattach-on message", "detach-after 1s, detach-on message and reattach-on message"},
	} {
		bot.expect(step[0], step[1])
	}
	bot.Await(rig.Where("the quiet channel's PART", func(m *irc.Message) bool { return strings.Contains(m.Trailing(), "Detached after 1s") }))
	s.bob.Send("PRIVMSG %s :anything", channel)
	bot.Await(rig.Where("the message that reattaches it", func(m *irc.Message) bool { return strings.HasSuffix(m.Trailing(), "anything") }))

	for _, step := range [][3]string{
		{"ZNC AddServer irc.test 6667 hunter2", "*status", "network set test --url"},
		{"ZNC *nickserv set hunter2", "*nickserv", "--identify nickserv"},
		{"PRIVMSG *controlpanel :AddUser eve it's\\hunter2", "*controlpanel", "eve"},
		{"PRIVMSG *perform :add OPER al hunter2", "*perform", "--on-connect"},
		{"NOTICE *sasl :set al hunter2\r\nPRIVMSG bob,*sasl :mechanism hunter2", "*sasl", "--sasl-mechanism"},
		{"PRIVMSG *unheard :hunter2", "*unheard", "no modules"},
	} {
		bot.Send("%s", step[0])
		expectMentions(t, bot.Expect(rig.Is("PRIVMSG").From(step[1])).Trailing(), step[2])
	}
	expectMentions(t, tryLogin(rig.Dial(t, s.bouncer.Addr, "eve"), `eve:it's\hunter2`), "001")
	bot.Send("PRIVMSG bob :the end")
	s.link.Up.Await(rig.Is("PRIVMSG", "bob", "the end"))
	if sent := s.link.Up.Seen(rig.Where("a password", func(m *irc.Message) bool { return strings.Contains(m.String(), "hunter2") })); len(sent) > 0 {
		t.Errorf("the server got %q", sent)
	}
	if buffers := s.sluice.Run("buffers", "--user", "alice"); strings.Contains(buffers, "*") {
		t.Errorf("history has:\n%s", buffers)
	}

	bot.ask("user update dana -enabled true -password '" + password + "'")
	bot.ask("Disconnect")
	s.link.AwaitHangup()
	bot.await("*controlpanel ListNetworks alice", "disabled")
	bot.ask("Connect")
	bot.await("ListNetworks", " connected")
	bot.expect("*controlpanel AddChan alice test #more", "Joining #more")
	openBot(t, s.bouncer, "dana").expect("*controlpanel Disconnect alice test", "only an administrator")
}
