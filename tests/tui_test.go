package tests

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/sluice/internal/simulator"
	"example.com/sluice/tests/rig"
)

var memberRow = regexp.MustCompile(`│[ @+]\S\S? ?(alice|[a-z]+_[a-z]+)[^│\n]*\n`)

func TestTUILooksUpOnlyTheRowsWhereScrollingRests(t *testing.T) {
	t.Parallel()
	s, server := simulatedScene(t, 500, simulator.Channel)
	tui := s.sluice.Terminal(120, 21, "tui")
	var want []string
	rest := func(heading string) {
		t.Helper()
		tui.Shows(heading)
		var rows []string
		tui.Await("the rows to be looked up", func(screen string) bool {
			rows = nil
			for _, match := range memberRow.FindAllStringSubmatch(screen, -1) {
				rows = append(rows, match[1])
			}
			return len(rows) == 20 && slices.Contains(server.Lookups(), rows[19])
		})
		want = append(want, rows...)
		if !slices.Equal(server.Lookups(), want) {
			t.Fatalf("at %s: looked up %v, want %v", heading, server.Lookups(), want)
		}
	}
	rest("1–20 of 501")
	tui.Press(slices.Repeat([]string{"M-NPage"}, 12)...)
	rest("241–260 of 501")
	tui.Press(slices.Repeat([]string{"M-NPage"}, 13)...)
	rest("482–501 of 501")
}

func TestTUIFirstRun(t *testing.T) {
	t.Parallel()
	server := rig.Ergo.Start(t)
	const accountPassword = "swordfish"
	owner := server.Connect(t, "alice")
	owner.Send("NICKSERV REGISTER %s", accountPassword)
	owner.Send("PING registered")
	owner.Expect(rig.Is("PONG"))
	owner.Send("QUIT")
	owner.AwaitHangup()
	bob := server.Connect(t, "bob")
	bob.Join(channel)

	sluice := rig.NewSluice(t)
	tui := sluice.Terminal(80, 24, "tui")
	tui.Shows("Add a network")
	for _, value := range []string{"Another", "home", "irc://" + server.Addr, "alice", "", "", accountPassword} {
		tui.Enter(value)
	}
	if screen := tui.Shows("Password", strings.Repeat("•", len(accountPassword))); strings.Contains(screen, accountPassword) {
		t.Errorf("the password is shown:\n%s", screen)
	}
	tui.Enter(channel)
	bob.Expect(rig.Is("JOIN", channel).From("alice"))
	bob.Send("WHOIS alice")
	bob.Expect(rig.Is("330", "bob", "alice", "alice"))

	bob.Send("PRIVMSG %s :can you hear me?", channel)
	tui.Shows("bob │ can you hear me?")
	tui.Enter("loud and clear")
	bob.Expect(rig.Is("PRIVMSG", channel, "loud and clear"))
	tui.Shows("alice │ loud and clear")
	tui.Clears("sending")

	// The last buffer reopens though the bouncer has yet to join it.
	tui.Enter("/join #second")
	tui.Shows("│ #second")
	tui.Enter("in the second channel")
	tui.Shows("alice │ in the second channel")
	tui.Clears("sending")
	tui.Quit()
	bob.Expect(rig.Is("QUIT").From("alice"))
	sluice.Terminal(80, 24, "tui").Shows("alice │ in the second channel")
}

func TestTUIPagesAndSearchesHistory(t *testing.T) {
	t.Parallel()
	s, server := simulatedScene(t, 0, simulator.Channel)
	laptop := s.attach("laptop")
	laptop.Expect(rig.EndOfNames(simulator.Channel))
	for i := range 350 {
		server.Send(fmt.Sprintf(":bo!u@h PRIVMSG %s :remark n%03d", simulator.Channel, i))
	}
	laptop.Expect(rig.Is("PRIVMSG", simulator.Channel, "remark n349"))

	tui := s.sluice.Terminal(80, 24, "tui")
	tui.Shows("n348", "n349")
	tui.Enter("/search n120")
	tui.Shows("Results for", "bo: remark n120")
	tui.Press("Enter")
	tui.Shows("n119", "n120", "n121", "Earlier history")
	tui.Enter("not a reply")
	if m := laptop.Expect(rig.Is("PRIVMSG", simulator.Channel, "not a reply")); m.Tags["+draft/reply"] != "" {
		t.Errorf("it is a reply: %v", m)
	}
	tui.Enter("/search n120")
	tui.Shows("Results for")
	tui.Press("Enter")
	tui.Shows("n119", "▶", "n120")
	tui.Press("Escape")
	tui.Shows("n348", "n349")

	tui.Await("the first remark", func(screen string) bool { tui.Press("PPage"); return strings.Contains(screen, "n000") })
	tui.Shows("n000", "n001", "n002")
}

func TestTUIClearsWhatAnotherDeviceReadAndReopensTheLastBuffer(t *testing.T) {
	t.Parallel()
	s, server := simulatedScene(t, 0, "#aa,#zz")
	phone := s.attach("phone", "server-time", "draft/read-marker")
	tui := s.sluice.Terminal(80, 24, "tui")
	tui.Shows("#aa", "#zz")
	tui.Enter("/join #zz")
	server.Send(":bo!u@h PRIVMSG #zz :over here")
	tui.Shows("bo │ over here")
	tui.Enter("/pin")
	tui.Shows("•#zz", "#aa")

	server.Send(":bo!u@h PRIVMSG #aa :one")
	server.Send(":bo!u@h PRIVMSG #aa :two")
	tui.Shows("#aa", " 2 │")
	phone.Send("MARKREAD #aa timestamp=%s", phone.Expect(rig.Is("PRIVMSG", "#aa", "two")).Tags["time"])
	tui.Clears(" 2 │")
	phone.Await(rig.Is("MARKREAD", "#zz", "timestamp="+phone.Await(rig.Is("PRIVMSG", "#zz")).Tags["time"]))

	tui.Quit()
	tui = s.sluice.Terminal(80, 24, "tui")
	if screen := tui.Shows("•#zz", "bo │ over here"); strings.Count(screen, "joined") > 1 {
		t.Errorf("attaching is shown as joining:\n%s", screen)
	}

	tui.Quit()
	phone.Send("PART #zz")
	phone.Expect(rig.Is("PART", "#zz"))
	s.sluice.Terminal(80, 24, "tui").Shows("bo │ one", "│ two")
}

// They share a device's name, and so its position. What is unread goes by the read marker instead.
func TestTwoTUIsOnOneHostBothShowWhatIsUnread(t *testing.T) {
	t.Parallel()
	s, server := simulatedScene(t, 0, "#aa,#zz")
	open := func() *rig.Terminal {
		tui := s.sluice.Terminal(80, 24, "tui")
		tui.Shows("│ #aa", "#zz")
		return tui
	}
	s.attach("phone").Await(rig.EndOfNames("#zz"))
	first := open()
	server.Send(":bo!u@h PRIVMSG #zz :one")
	first.Shows("#zz", " 1 │")
	second := open()
	second.Shows("#zz", " 1 │")
	server.Send(":bo!u@h PRIVMSG #zz :two")
	first.Shows("#zz", " 2 │")
	second.Shows("#zz", " 2 │")
	second.Press("C-n")
	second.Shows("─ new ─", "bo │ one", "│ two")
	first.Clears(" 2 │")
}

func TestTUIDoesNotRejoinWhatAnotherDeviceLeft(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Ergo)
	phone := s.start()
	link := rig.NewProxy(t, s.bouncer.Addr)
	tui := s.sluice.Terminal(80, 24, "tui", link.URL(), "--user", "alice")
	tui.Shows("Enter the password")
	tui.Enter(password)
	tui.Shows(channel)
	tui.Enter("/join #left")
	phone.Expect(rig.EndOfNames("#left"))
	tui.Shows("alice joined")
	tui.Press("C-n")

	link.Outage(func() {
		tui.Shows("Offline")
		phone.Send("PART #left")
		phone.Expect(rig.Is("PART", "#left"))
	})
	tui.Clears("Offline")
	tui.Enter("/msg bob I am back")
	s.bob.Expect(rig.Is("PRIVMSG", "bob", "I am back"))
	if joins := link.Up.Seen(rig.Is("JOIN")); len(joins) != 1 {
		t.Errorf("sent %v, want only the JOIN that was typed", joins)
	}
	tui.Clears("#left")
}

func TestTUIAddsANetworkToSoju(t *testing.T) {
	t.Parallel()
	server := rig.Ergo.Start(t)
	bob := server.Connect(t, "bob")
	bob.Join(channel)
	tui := rig.NewSluice(t).Terminal(80, 24, "tui", "irc://"+rig.StartSoju(t, "alice", password), "--user", "alice")
	tui.Shows("Enter the password")
	tui.Enter(password)
	tui.Shows("Add a network")
	for _, value := range []string{"Another", "", "irc://" + server.Addr, "alice", "", "", "", channel} {
		tui.Enter(value)
	}
	bob.Expect(rig.Is("JOIN", channel).From("alice"))
	bob.Send("PRIVMSG %s :can you hear me?", channel)
	if screen := tui.Shows("bob │ can you hear me?"); strings.Contains(screen, "NAMES") {
		t.Errorf("the names that follow a JOIN are shown:\n%s", screen)
	}
	tui.Enter("/search hear")
	tui.Shows("Results for hear", "bob: can you hear me?")
}

func TestTUIStraightOnAServer(t *testing.T) {
	t.Parallel()
	server := rig.Ergo.Start(t)
	bob := server.Connect(t, "bob")
	bob.Send("METADATA * SET display-name :Bob Builder")
	bob.Join(channel)
	tui := rig.NewSluice(t).Terminal(130, 20, "tui", "irc://"+server.Addr, "--nick", "alice")
	tui.Shows("Connected as alice")
	tui.Enter("/join " + channel)
	bob.Expect(rig.Is("JOIN", channel).From("alice"))
	bob.Send("PRIVMSG %s :hello", channel)
	tui.Shows(" · " + channel + " +")
	if screen := tui.Shows("bob (Bob Builder) │ hello"); strings.Contains(screen, "display-name") {
		t.Errorf("the profiles that follow a JOIN are shown:\n%s", screen)
	}
}

func TestTUIEndsOnAWrongPassword(t *testing.T) {
	t.Parallel()
	s, _ := simulatedScene(t, 0, simulator.Channel)
	tui := s.sluice.Terminal(120, 24, "tui", "irc://"+s.bouncer.Addr, "--user", "alice")
	tui.Shows("Enter the password")
	tui.Enter("wrong horse")
	tui.Shows("sluice: login failed")
}

func TestTUIShowsAStandingNoticeUntilItIsDismissed(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Ergo)
	s.bob.Send("MODE %s +i", channel)
	s.bob.Expect(rig.Is("MODE", channel))
	s.serve("--join", channel)

	tui := s.sluice.Terminal(120, 24, "tui")
	tui.Shows("! ", channel, "/dismiss")
	tui.Enter("/dismiss")
	tui.Await("the notice to be dismissed", func(screen string) bool {
		return !strings.Contains(screen, "/dismiss") && !strings.Contains(s.sluice.Run("notices"), channel)
	})
}

func TestDemoStartsInItsChannelAndLeavesNothing(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	tui := sluice.Terminal(120, 30, "demo")
	tui.Shows("simulated", simulator.Channel, "of 501")
	if during, err := os.ReadDir(tui.TempDir); len(during) == 0 {
		t.Errorf("its data is not in TMPDIR: %v", err)
	}
	tui.Quit()
	if left, err := os.ReadDir(tui.TempDir); err != nil || len(left) > 0 {
		t.Errorf("left %v in TMPDIR: %v", left, err)
	}
	if _, err := os.Stat(sluice.Data); err == nil {
		t.Error("it made the real data folder")
	}
}
